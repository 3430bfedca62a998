package yamlnode

import (
	"runtime"
	"sync"
	"weak"
)

const (
	// indexedMap is the length of Content from which finding a map's keyIndex costs less than a search.
	indexedMap = 64
	// searchesPerIndex is about how many searches of a map cost as much as indexing it.
	searchesPerIndex = 16
)

// keyIndexes holds a *keyIndex under a weak pointer to the start of its array, since a Node has no room for one.
var keyIndexes sync.Map

// keyIndex finds keys in one array of fields. Extend only ever adds to an
// array, so the index serves every version of a map that starts with it.
type keyIndex struct {
	mutex    sync.Mutex
	searches int
	// positions has the index of each key's value, for the first length nodes of the array.
	positions map[string]int
	length    int
}

// IndexKeys makes repeated lookups take constant time in a large map, and in
// the maps that come of adding keys to it. It does nothing for any other node.
// Never call it on a Copy that may yet be modified.
func IndexKeys(n *Node) {
	if !IsMap(n) || len(n.Content) < indexedMap || indexOf(n.Content) != nil {
		return
	}
	array := weak.Make(&n.Content[0])
	keyIndexes.Store(array, &keyIndex{})
	runtime.AddCleanup(&n.Content[0], func(array weak.Pointer[*Node]) { keyIndexes.Delete(array) }, array)
}

// indexOf returns nil unless IndexKeys has seen a map that starts with the same array.
func indexOf(fields []*Node) *keyIndex {
	if len(fields) < indexedMap {
		return nil
	}
	stored, _ := keyIndexes.Load(weak.Make(&fields[0]))
	index, _ := stored.(*keyIndex)
	return index
}

// position is keyPosition for fields that start with the index's array. The
// first calls only search, because replacing a value leaves the array behind.
func (x *keyIndex) position(fields []*Node, name string) int {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	if x.searches < searchesPerIndex {
		x.searches++
		return keyPosition(fields, name)
	}
	if x.positions == nil {
		x.positions = make(map[string]int, cap(fields)/2)
	}
	for ; x.length < len(fields); x.length += 2 {
		x.positions[Key(fields[x.length])] = x.length + 1
	}
	if at, found := x.positions[name]; found && at < len(fields) {
		return at
	}
	return -1
}
