package record

import (
	"reflect"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// WaysOut ends each message about a generated value that cannot be kept.
const WaysOut = "set the value in the chart's values, or use the chart's existing-secret option"

// Note adds cause to the ChangedBy of an object's entry, if it changed anything
// that the entry describes. Update stores it.
func (s Set) Note(cause string, before, after *object.Object) {
	_, entry := s.Of(before)
	if entry == nil {
		return
	}
	entry.Written = entry.Written.With(cause, before, after)
	if changesEntry(before, after) && !slices.Contains(entry.ChangedBy, cause) {
		entry.ChangedBy = append(entry.ChangedBy, cause)
	}
}

// changesEntry reports whether Describe gives another entry for after than for before.
func changesEntry(before, after *object.Object) bool {
	if sharesMetadata(before, after) {
		return !reflect.DeepEqual(selectorsOf(before), selectorsOf(after))
	}
	// The entries that both share are left out first, since the maps may be large and most patches touch few.
	for _, field := range []string{"labels", "annotations"} {
		path := yamlnode.Path{"metadata", field}
		if was, now := yamlnode.WithoutShared(before.Get(path...), after.Get(path...)); was != nil && now != nil {
			before, after = before.With(yamlnode.Set(before.Root(), path, was)), after.With(yamlnode.Set(after.Root(), path, now))
		}
	}
	return !reflect.DeepEqual(Describe(before), Describe(after))
}

// sharesMetadata reports whether a patch has left the object's identity, its metadata and that of its pods untouched.
func sharesMetadata(before, after *object.Object) bool {
	was, _ := workload.PodOf(before)
	now, _ := workload.PodOf(after)
	return before.ID() == after.ID() && before.Get("metadata") == after.Get("metadata") &&
		slices.Equal(was.Path, now.Path) && yamlnode.Get(was.Node, "metadata") == yamlnode.Get(now.Node, "metadata")
}

// Update brings the records up to date with what the Mutate config named by did. It takes all
// items from before and after that step, and returns the latter with each deletion and Note on
// record. It fails where the step loses a generated value that the next render or another object needs.
func (s Set) Update(by string, before, after []*object.Object) ([]*object.Object, finding.List) {
	remaining := make(map[*Entry]*object.Object, len(after))
	for _, o := range after {
		if _, entry := s.Of(o); entry != nil {
			remaining[entry] = o
		}
	}
	var findings finding.List
	outcomes := map[*Stored][]outcome{}
	for _, o := range before {
		if stored, entry := s.Of(o); entry != nil {
			outcomes[stored] = append(outcomes[stored], outcome{entry: entry, before: o, after: remaining[entry]})
		}
	}
	updated := slices.Clone(after)
	for _, stored := range s.All {
		findings.Add(stored.checkGenerated(by, outcomes[stored])...)
		if i := slices.Index(updated, stored.Item); i >= 0 {
			updated[i] = stored.withOutcomes(by, outcomes[stored])
		}
	}
	return updated, findings
}

// outcome is a rendered object before and after a Mutate step. After is nil if the step deleted it.
type outcome struct {
	entry         *Entry
	before, after *object.Object
	overwritten   []Field
}

// withOutcomes returns the record's item with the deletions and changes marked.
func (s *Stored) withOutcomes(by string, outcomes []outcome) *object.Object {
	path := yamlnode.Path{"spec", "objects"}
	entries := slices.Clone(yamlnode.Items(s.Item.Get(path...)))
	for _, o := range outcomes {
		i := s.byOrigin[o.entry.Origin]
		if o.after == nil {
			entries[i] = markDeleted(entries[i], o.entry, by)
		} else {
			entries[i] = markChanged(entries[i], o.entry)
		}
		for _, field := range o.overwritten {
			content := o.entry.Generated.Contents[field].withoutValue()
			content.Overwritten = true
			node, _ := yamlnode.From(content) // it was read from YAML
			entries[i] = yamlnode.Set(entries[i], yamlnode.Path{"generated", "contents", string(field)}, node)
		}
	}
	return s.Item.With(yamlnode.Set(s.Item.Root(), path, yamlnode.WithContent(s.Item.Get(path...), entries)))
}

func markDeleted(node *yamlnode.Node, entry *Entry, by string) *yamlnode.Node {
	if entry.Generated != nil {
		generated, _ := yamlnode.From(entry.Generated.withoutValues()) // it was read from YAML
		node = yamlnode.Set(node, yamlnode.Path{"generated"}, generated)
	}
	return yamlnode.Set(node, yamlnode.Path{"deletedBy"}, yamlnode.String(by))
}

func markChanged(node *yamlnode.Node, entry *Entry) *yamlnode.Node {
	if entry.ChangedBy != nil {
		node = yamlnode.Set(node, yamlnode.Path{"changedBy"}, yamlnode.Fold(yamlnode.Get(node, "changedBy"), yamlnode.StringList(entry.ChangedBy...)))
	}
	if entry.Written != nil {
		node = yamlnode.Set(node, yamlnode.Path{"written"}, yamlnode.Fold(yamlnode.Get(node, "written"), entry.Written.Node()))
	}
	return node
}
