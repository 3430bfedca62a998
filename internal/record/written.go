package record

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Written maps "mutation ID" or "overlay" to the fields of one object that it
// changed. It lets a later step name the patch that is to blame for a field.
//
// A field is a JSON pointer in which a list item that has a name goes by that
// name, as in /spec/containers/web/image, so that it outlasts a new order of
// the list. No field's value is stored.
type Written map[string][]string

// mostWritten bounds the fields stored for one patch. More are replaced by the fields that contain them.
const mostWritten = 4

// With adds the fields in which after differs from before to those of cause. Like append, it may change w.
func (w Written) With(cause string, before, after *object.Object) Written {
	if cause == "checksum" {
		return w // it only sets an annotation of ours
	}
	fields := changedFields(before.Root(), after.Root(), nil)
	if len(fields) == 0 {
		return w
	}
	fields = append(fields, w.fieldsOf(cause)...)
	if w == nil {
		w = Written{}
	}
	w[cause] = summarize(fields)
	return w
}

// Node returns w as it is stored.
func (w Written) Node() *yamlnode.Node {
	node := yamlnode.Map()
	for _, cause := range slices.Sorted(maps.Keys(w)) {
		node.Content = append(node.Content, yamlnode.String(cause), yamlnode.StringList(w[cause]...))
	}
	return node
}

// By returns the patches that changed the field of o at path, a field beneath it, or one that contains it.
func (w Written) By(o *object.Object, path yamlnode.Path) []string {
	named := make(yamlnode.Path, len(path))
	for i, segment := range path {
		named[i] = segment
		if yamlnode.IsList(o.Get(path[:i]...)) {
			named[i] = itemKey(o.Get(path[:i+1]...), segment)
		}
	}
	overlaps := func(field yamlnode.Path) bool { return named.HasPrefix(field...) || field.HasPrefix(named...) }
	var causes []string
	for _, cause := range slices.Sorted(maps.Keys(w)) {
		if slices.ContainsFunc(w.fieldsOf(cause), overlaps) {
			causes = append(causes, cause)
		}
	}
	return causes
}

// OnlyLabelsAndAnnotations reports whether the patches changed nothing else.
func (w Written) OnlyLabelsAndAnnotations() bool {
	for cause := range w {
		for _, field := range w.fieldsOf(cause) {
			if !field.HasPrefix("metadata", "labels") && !field.HasPrefix("metadata", "annotations") {
				return false
			}
		}
	}
	return true
}

func (w Written) fieldsOf(cause string) []yamlnode.Path {
	var fields []yamlnode.Path
	for _, pointer := range w[cause] {
		if field, err := yamlnode.ParsePointer(pointer); err == nil {
			fields = append(fields, field)
		}
	}
	return fields
}

// changedFields returns the outermost fields that were added, removed or given another value.
func changedFields(before, after *yamlnode.Node, at yamlnode.Path) []yamlnode.Path {
	var fields []yamlnode.Path
	switch {
	case yamlnode.IsMap(before) && yamlnode.IsMap(after):
		for field := range yamlnode.ChangedFields(before, after) {
			fields = append(fields, changedFields(field.Before, field.After, at.Child(field.Key))...)
		}
		return fields
	case before == after || yamlnode.Equal(before, after):
		return nil
	case yamlnode.IsList(before) && yamlnode.IsList(after):
		fields = changedItems(before, after, at)
	}
	if len(fields) == 0 {
		return []yamlnode.Path{at} // a list that was only reordered counts as a whole
	}
	return fields
}

func changedItems(before, after *yamlnode.Node, at yamlnode.Path) []yamlnode.Path {
	var fields []yamlnode.Path
	was, now := itemsByKey(before), itemsByKey(after)
	for key, item := range now {
		fields = append(fields, changedFields(was[key], item, at.Child(key))...)
	}
	for key := range was {
		if now[key] == nil {
			fields = append(fields, at.Child(key))
		}
	}
	return fields
}

func itemsByKey(list *yamlnode.Node) map[string]*yamlnode.Node {
	byKey := make(map[string]*yamlnode.Node, len(list.Content))
	for i, item := range list.Content {
		byKey[itemKey(item, strconv.Itoa(i))] = item
	}
	return byKey
}

// itemKey returns the name of a list's item, or its index if it has none.
func itemKey(item *yamlnode.Node, index string) string {
	if name := yamlnode.Text(item, "name"); name != "" && !strings.ContainsAny(name, " \n") {
		return name
	}
	return index
}

// summarize returns at most mostWritten sorted pointers that together cover the fields.
func summarize(fields []yamlnode.Path) []string {
	slices.SortFunc(fields, slices.Compare)
	depth := 0
	for _, field := range fields {
		depth = max(depth, len(field))
	}
	for ; ; depth-- {
		var (
			pointers []string
			last     yamlnode.Path
		)
		for i, field := range fields {
			field = field[:min(depth, len(field))]
			if i == 0 || !field.HasPrefix(last...) {
				pointers, last = append(pointers, field.Pointer()), field
			}
		}
		if len(pointers) <= mostWritten {
			return pointers
		}
	}
}
