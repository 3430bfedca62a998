// Package yamlnode reads and edits YAML nodes as Kubernetes understands them.
//
// Trees are immutable. An edit copies the nodes on the way to the change and
// shares all others, and an edit that changes nothing returns its input. So
// comparing two pointers tells whether anything beneath them was rewritten.
// Every function takes a nil node to mean "absent".
package yamlnode

import (
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Node is a YAML node. One that this package returned holds no alias, no merge
// key and no repeated key, and must not be modified.
type Node = yaml.Node

// largeMap is the length of Content from which an index of a map beats a search.
const largeMap = 32

// IsMap reports whether n is a mapping.
func IsMap(n *Node) bool { return n != nil && n.Kind == yaml.MappingNode }

// IsList reports whether n is a sequence.
func IsList(n *Node) bool { return n != nil && n.Kind == yaml.SequenceNode }

// IsScalar reports whether n is a scalar, null included.
func IsScalar(n *Node) bool { return n != nil && n.Kind == yaml.ScalarNode }

// IsNull reports whether n is null or absent.
func IsNull(n *Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == tagNull }

// Map returns a mapping of alternating keys and values.
func Map(content ...*Node) *Node {
	return &Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// List returns a sequence of the items.
func List(items ...*Node) *Node {
	return &Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// StringList returns a sequence of strings.
func StringList(texts ...string) *Node {
	list := List()
	for _, text := range texts {
		list.Content = append(list.Content, String(text))
	}
	return list
}

// Items returns the items of a sequence, and nothing for any other node.
func Items(n *Node) []*Node {
	if !IsList(n) {
		return nil
	}
	return n.Content
}

// Fields yields the keys and values of a mapping in order, and nothing for any other node.
func Fields(n *Node) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; IsMap(n) && i < len(n.Content); i += 2 {
			if !yield(Key(n.Content[i]), n.Content[i+1]) {
				return
			}
		}
	}
}

// Keys returns the keys of a mapping in order.
func Keys(n *Node) []string {
	var keys []string
	for key := range Fields(n) {
		keys = append(keys, key)
	}
	return keys
}

// Lookup returns a function that finds the value of a key in a mapping. Use it
// in place of Get to look up many keys: it takes constant time on large maps.
func Lookup(n *Node) func(key string) *Node {
	if !IsMap(n) {
		return lookupIn(nil)
	}
	return lookupIn(n.Content)
}

// lookupIn is Lookup for alternating keys and values.
func lookupIn(fields []*Node) func(key string) *Node {
	if len(fields) < largeMap {
		return func(key string) *Node {
			if i := keyPosition(fields, key); i >= 0 {
				return fields[i]
			}
			return nil
		}
	}
	values := make(map[string]*Node, len(fields)/2)
	for i := 0; i < len(fields); i += 2 {
		values[Key(fields[i])] = fields[i+1]
	}
	return func(key string) *Node { return values[key] }
}

// Get follows map keys and list indexes from n. It returns nil if one is missing.
func Get(n *Node, path ...string) *Node {
	for _, segment := range path {
		i := Position(n, segment)
		if i < 0 {
			return nil
		}
		n = n.Content[i]
	}
	return n
}

// Text returns the scalar at path as it is written, or "" for null and for anything else.
func Text(n *Node, path ...string) string {
	if found := Get(n, path...); IsScalar(found) && !IsNull(found) {
		return found.Value
	}
	return ""
}

// StringMap returns the Text of each field of a mapping, or nil if it has none.
func StringMap(n *Node) map[string]string {
	if !IsMap(n) || len(n.Content) == 0 {
		return nil
	}
	texts := make(map[string]string, len(n.Content)/2)
	for key, value := range Fields(n) {
		texts[key] = Text(value)
	}
	return texts
}

// Position returns where in n.Content the value for a key or index is, or -1.
func Position(n *Node, segment string) int {
	switch {
	case IsMap(n):
		if index := indexOf(n.Content); index != nil {
			return index.position(n.Content, segment)
		}
		return keyPosition(n.Content, segment)
	case IsList(n):
		if i, err := strconv.Atoi(segment); err == nil && i >= 0 && i < len(n.Content) && strconv.Itoa(i) == segment {
			return i
		}
	}
	return -1
}

// keyPosition is Position for alternating keys and values.
func keyPosition(fields []*Node, name string) int {
	isBoolKey := name == "true" || name == "false"
	for i := 0; i < len(fields); i += 2 {
		key := fields[i]
		if key.Tag == tagString && key.Value != name && !isBoolKey {
			continue // the usual case, told without working out how Kubernetes reads the key
		}
		if Key(key) == name {
			return i + 1
		}
	}
	return -1
}
