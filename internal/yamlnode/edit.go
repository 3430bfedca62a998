package yamlnode

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Set returns n with value at path. A new key goes last. Whatever on the way
// is neither a map nor a list with that index becomes a map.
func Set(n *Node, path Path, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	i := Position(n, path[0])
	if i >= 0 {
		child := Set(n.Content[i], path[1:], value)
		if child == n.Content[i] {
			return n
		}
		content := slices.Clone(n.Content)
		content[i] = child
		return WithContent(n, content)
	}
	field := []*Node{String(path[0]), Set(nil, path[1:], value)}
	if !IsMap(n) {
		return Map(field...)
	}
	return Extend(n, field...)
}

// Delete returns n without the field or item at path.
func Delete(n *Node, path ...string) *Node {
	parentPath := path[:len(path)-1]
	parent := Get(n, parentPath...)
	last := Position(parent, path[len(path)-1])
	if last < 0 {
		return n
	}
	first := last
	if IsMap(parent) {
		first--
	}
	return Set(n, parentPath, WithContent(parent, slices.Concat(parent.Content[:first], parent.Content[last+1:])))
}

// Filter returns the mapping n with only the keys that keep accepts.
func Filter(n *Node, keep func(key string) bool) *Node {
	if !IsMap(n) {
		return n
	}
	// Kept fields are copied in runs, and not at all if they are one run.
	var runs [][]*Node
	start := 0
	for i := 0; i <= len(n.Content); i += 2 {
		if i < len(n.Content) && keep(Key(n.Content[i])) {
			continue
		}
		if i > start {
			runs = append(runs, n.Content[start:i])
		}
		start = i + 2
	}
	if len(runs) == 1 {
		return WithContent(n, runs[0])
	}
	return WithContent(n, slices.Concat(runs...))
}

// WithContent returns the map or list n with other children, keeping its style
// and comments. It returns n itself if the children are the same nodes.
func WithContent(n *Node, content []*Node) *Node {
	if len(content) == len(n.Content) && len(content) > 0 && &content[0] == &n.Content[0] || slices.Equal(n.Content, content) {
		return n
	}
	changed := *n
	changed.Content = content
	if len(n.Content) == 0 {
		// "{}" and "[]" are the only way to write nothing, not a choice of style.
		changed.Style &^= yaml.FlowStyle
	}
	return &changed
}

// MapScalars returns n with each scalar replaced by what f returns for it.
func MapScalars(n *Node, f func(scalar *Node, isKey bool) *Node) *Node {
	if IsScalar(n) {
		return f(n, false)
	}
	return mapChildren(n, func(i int, child *Node) *Node {
		if IsMap(n) && i%2 == 0 {
			return f(child, true)
		}
		return MapScalars(child, f)
	})
}

func mapChildren(n *Node, f func(i int, child *Node) *Node) *Node {
	if n == nil {
		return nil
	}
	var content []*Node
	for i, child := range n.Content {
		if mapped := f(i, child); mapped != child {
			if content == nil {
				content = slices.Clone(n.Content)
			}
			content[i] = mapped
		}
	}
	if content == nil {
		return n
	}
	return WithContent(n, content)
}

// Copy returns a deep copy that may be modified, for libraries that edit nodes in place.
func Copy(n *Node) *Node {
	copied := *n
	copied.Content = make([]*Node, len(n.Content))
	for i, child := range n.Content {
		copied.Content[i] = Copy(child)
	}
	return &copied
}
