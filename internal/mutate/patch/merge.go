package patch

import (
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// WholeItem is the list key under which an item is the same as another only if they are equal.
const WholeItem = "*"

// ListKeys gives, by field name, the keys that identify the items of the lists under that name.
type ListKeys map[string][]string

// Merge applies an RFC 7386 merge patch. The lists that keys names are merged
// item by item: their order is kept and new items go last.
func Merge(target Target, body *yamlnode.Node, keys ListKeys) (*yamlnode.Node, error) {
	merge := func(child Target, body *yamlnode.Node) (*yamlnode.Node, error) { return Merge(child, body, keys) }
	switch names := keys[target.field()]; {
	case yamlnode.IsMap(body):
		return mergeFields(target, body, func(_ string, child Target, body *yamlnode.Node) (*yamlnode.Node, error) {
			return merge(child, body)
		})
	case !yamlnode.IsList(body) || names == nil:
		return body, nil
	case names[0] == WholeItem:
		return appendMissing(target.Node, body.Content), nil
	default:
		return mergeItems(target, body.Content, names, merge)
	}
}

// mergeFields removes the fields that are null in body, and merges the others.
func mergeFields(target Target, body *yamlnode.Node, merge func(key string, child Target, body *yamlnode.Node) (*yamlnode.Node, error)) (*yamlnode.Node, error) {
	if !yamlnode.IsMap(target.Node) {
		target.Node = yamlnode.Map()
	}
	yamlnode.IndexKeys(target.Node)
	content, isCopy := target.Node.Content, false
	var added []*yamlnode.Node
	for field := range slices.Chunk(body.Content, 2) {
		key := yamlnode.Key(field[0])
		at := yamlnode.Position(target.Node, key) // of the value, which follows its key
		var current, merged *yamlnode.Node
		if at >= 0 {
			current = target.Node.Content[at]
		}
		if !yamlnode.IsNull(field[1]) {
			var err error
			merged, err = merge(key, Target{current, target.Path.Child(key), target.Secret}, field[1])
			if err != nil {
				return nil, err
			}
		}
		if merged == current || yamlnode.IsScalar(merged) && yamlnode.Equal(merged, current) {
			continue
		}
		if at < 0 {
			added = append(added, field[0], merged)
			continue
		}
		if !isCopy {
			content, isCopy = slices.Clone(content), true
		}
		content[at] = merged
		if merged == nil {
			content[at-1] = nil
		}
	}
	if isCopy {
		return yamlnode.WithContent(target.Node, append(withoutNil(content), added...)), nil
	}
	return yamlnode.Extend(target.Node, added...), nil
}

func withoutNil(nodes []*yamlnode.Node) []*yamlnode.Node {
	return slices.DeleteFunc(nodes, func(n *yamlnode.Node) bool { return n == nil })
}

// withItems returns list with other items. Anything else, or nothing, becomes a list.
func withItems(list *yamlnode.Node, items []*yamlnode.Node) *yamlnode.Node {
	if !yamlnode.IsList(list) {
		return yamlnode.List(items...)
	}
	return yamlnode.WithContent(list, items)
}

func appendMissing(list *yamlnode.Node, additions []*yamlnode.Node) *yamlnode.Node {
	items, present := slices.Clone(yamlnode.Items(list)), map[string]bool{}
	for _, item := range items {
		present[yamlnode.Canonical(item)] = true
	}
	for _, item := range additions {
		if id := yamlnode.Canonical(item); !present[id] {
			items, present[id] = append(items, item), true
		}
	}
	return withItems(list, items)
}

func mergeItems(target Target, patches []*yamlnode.Node, names []string, merge func(item Target, body *yamlnode.Node) (*yamlnode.Node, error)) (*yamlnode.Node, error) {
	items := slices.Clone(yamlnode.Items(target.Node))
	present, err := identifyItems(target, items, names, "the object")
	if err != nil {
		return nil, err
	}
	ids, err := identifyItems(target, patches, names, "the patch")
	if err != nil {
		return nil, err
	}
	positions := make(map[string]int, len(present))
	for at, id := range present {
		positions[id] = at
	}
	for i, body := range patches {
		at, exists := positions[ids[i]]
		if !exists {
			at, items = len(items), append(items, nil)
		}
		items[at], err = merge(target.item(at, items[at]), body)
		if err != nil {
			return nil, err
		}
	}
	return withItems(target.Node, withoutNil(items)), nil
}

// keyValue returns the value that a list's item has for a merge key, or nil.
// The key is a field's name or, failing that, a dotted path such as metadata.name.
func keyValue(item *yamlnode.Node, key string) *yamlnode.Node {
	if name := yamlnode.Get(item, key, "name"); key == "metadata" && name != nil {
		return name // the rest of an object's metadata does not identify it
	}
	if value := yamlnode.Get(item, key); value != nil {
		return value
	}
	if field, rest, isDotted := strings.Cut(key, "."); isDotted {
		return keyValue(yamlnode.Get(item, field), rest)
	}
	return nil
}

// identify returns a text that is the same for items that agree in all the keys.
func identify(item *yamlnode.Node, keys []string) string {
	var id strings.Builder
	for _, key := range keys {
		id.WriteString(yamlnode.Canonical(keyValue(item, key)) + ",")
	}
	return id.String()
}

// identifyItems identifies each item. It fails if one lacks a key, or if two agree in all.
func identifyItems(list Target, items []*yamlnode.Node, keys []string, owner string) ([]string, error) {
	positions, ids := make(map[string]int, len(items)), make([]string, len(items))
	for i, item := range items {
		for _, key := range keys {
			if yamlnode.IsNull(keyValue(item, key)) {
				return nil, list.Errorf("item %d in %s has no %q to merge by; give mergeLists a key that every item has, or %q for the whole item", i, owner, key, WholeItem)
			}
		}
		ids[i] = identify(item, keys)
		if first, repeated := positions[ids[i]]; repeated {
			return nil, list.Errorf("items %d and %d in %s both have %s; give mergeLists keys that tell them apart, as in {%s: [%s, OTHER]}",
				first, i, owner, list.showKeys(item, keys), list.field(), strings.Join(keys, ", "))
		}
		positions[ids[i]] = i
	}
	return ids, nil
}

func (t Target) showKeys(item *yamlnode.Node, keys []string) string {
	var shown []string
	for _, key := range keys {
		if value := keyValue(item, key); value != nil {
			shown = append(shown, key+" "+t.show(value))
		}
	}
	return strings.Join(shown, " and ")
}

// HasList reports whether a patch body has a list under a field name, at any depth.
func HasList(body *yamlnode.Node, name string) bool {
	return body != nil && (yamlnode.IsMap(body) && yamlnode.IsList(yamlnode.Get(body, name)) ||
		slices.ContainsFunc(body.Content, func(child *yamlnode.Node) bool { return HasList(child, name) }))
}
