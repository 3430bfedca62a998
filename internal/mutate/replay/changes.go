package replay

import (
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Replaced lists the fields that a change touches, each as it was before. A list is one value, since its
// indexes shift. The text must stay the same from release to release, since records hold its digest.
func Replaced(before, after *yamlnode.Node, path yamlnode.Path) string {
	var text strings.Builder
	if yamlnode.IsMap(before) && yamlnode.IsMap(after) {
		byKey := func(a, b yamlnode.FieldChange) int { return strings.Compare(a.Key, b.Key) }
		for _, field := range slices.SortedFunc(yamlnode.ChangedFields(before, after), byKey) {
			text.WriteString(Replaced(field.Before, field.After, path.Child(field.Key)))
		}
	} else if !yamlnode.Equal(before, after) {
		return path.Pointer() + " " + yamlnode.Canonical(before) + "\n"
	}
	return text.String()
}

// Item is an item of the list at Path.
type Item struct {
	Path yamlnode.Path
	Node *yamlnode.Node
}

// Appended returns the new items of the lists that have grown.
func Appended(before, after *yamlnode.Node, path yamlnode.Path) []Item {
	if before == after || before == nil {
		return nil
	}
	var added []Item
	if yamlnode.IsMap(before) && yamlnode.IsMap(after) {
		for field := range yamlnode.ChangedFields(before, after) {
			added = append(added, Appended(field.Before, field.After, path.Child(field.Key))...)
		}
	}
	was, now := yamlnode.Items(before), yamlnode.Items(after)
	for i, item := range now {
		if len(now) == len(was) && was[i] != item {
			added = append(added, Appended(was[i], item, path.Index(i))...)
		} else if len(now) > len(was) && !slices.Contains(was, item) {
			added = append(added, Item{path, item})
		}
	}
	return added
}
