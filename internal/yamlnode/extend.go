package yamlnode

import (
	"slices"
	"sync"
)

// spareSlots guards the slots of any Content beyond its length. They are all that is ever written of a shared tree.
var spareSlots sync.Mutex

// Extend returns the map n with more keys and values, alternating, at its end.
// The first to extend a large map takes its spare capacity, and anyone else gets
// a copy. So adding keys to a map one by one does not copy it each time.
func Extend(n *Node, more ...*Node) *Node {
	switch {
	case len(more) == 0:
		return n
	case len(n.Content) < largeMap:
		return WithContent(n, slices.Concat(n.Content, more))
	}
	spareSlots.Lock()
	defer spareSlots.Unlock()
	content, length := n.Content, len(n.Content)+len(more)
	spare := content[len(content):min(cap(content), length)]
	switch {
	case slices.Equal(spare, more):
		return WithContent(n, content[:length])
	case len(spare) < len(more) || slices.ContainsFunc(spare, func(slot *Node) bool { return slot != nil }):
		// Each new array needs a new keyIndex, so it doubles where append would add a quarter.
		content = append(make([]*Node, 0, 2*length), content...)
	}
	return WithContent(n, append(content, more...))
}
