package mutate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/mutate/replay"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const useExtras = "or keep the object as an extra, which starts afresh at each run"

// memory is what one mutation has done to hand-written objects. Indexes are those of the input items.
type memory struct {
	// recorded, deleted and lost are the last record's objects: those among the
	// items, those that mutate deleted, and those in the state Once that are gone.
	recorded      map[int]record.MutatedObject
	deleted, lost []record.MutatedObject
	// usedUp is the keys of images or registries that fitted only at earlier runs.
	usedUp []string
	// counted holds what it did in this run to each object that counted.
	counted map[int]application
}

type application struct {
	found    []string
	replaced string
}

// recall gives the mutations their entries of the last record. One that is as it
// was keeps its own. The others take every remaining entry with their action,
// so a mutation may be renamed, split or joined with another.
func (r *run) recall(mutations []*mutation) {
	remaining := maps.Clone(r.history.Last.Mutations)
	changed := map[*mutation]string{} // with their actionText
	for _, m := range mutations {
		m.memory = memory{recorded: map[int]record.MutatedObject{}, counted: map[int]application{}}
		stored, action := remaining[m.id], m.actionText()
		if r.digester.Holds(stored.Action, action) && r.digester.Holds(stored.Match, m.matchText()) {
			r.recallEntry(m, stored)
			delete(remaining, m.id)
		} else {
			changed[m] = action
		}
	}
	mayRepeat := func(entry record.MutatedObject) bool { return entry.State == record.Once }
	for _, id := range slices.Sorted(maps.Keys(remaining)) {
		_, stillExists := r.config.Spec.Mutations[id]
		for m, action := range changed {
			if r.digester.Holds(remaining[id].Action, action) {
				r.recallEntry(m, remaining[id])
				stillExists = true
			}
		}
		if !stillExists && r.hasOtherConfigs && slices.ContainsFunc(remaining[id].Objects, mayRepeat) {
			r.findings.Add(finding.Errorf("mutation %s is gone, and in another config it would repeat itself; if you moved it, undo its change to the hand-written objects; "+
				"in any case remove its entry from %s %s", id, record.MutationKind, r.config.Name))
		}
	}
}

// recallEntry takes over the stored objects that the mutation still picks.
func (r *run) recallEntry(m *mutation, stored record.AppliedMutation) {
	sameMatch := r.digester.Holds(stored.Match, m.matchText())
	m.mayHoldSecret = m.mayHoldSecret || replay.IsSlow(stored.Action)
	m.usedUp = append(m.usedUp, stored.Found...)
	for _, entry := range stored.Objects {
		stillPicks := func(o *object.Object) bool { return sameMatch || entry.State != record.Unmatched && m.picks(o) }
		switch now := r.history.Locate(entry.ObjectRef); {
		case now.Index >= 0 && !entry.Deleted && stillPicks(r.in.Items[now.Index]):
			m.recorded[now.Index] = entry
		case now.Deleted && stillPicks(entry.Stub()):
			m.deleted = append(m.deleted, entry)
		case now.Index < 0 && !now.Deleted && entry.State == record.Once:
			m.lost = append(m.lost, entry)
		}
	}
}

// wasEdited reports whether a mutation with this id, but another action, has changed an object.
func (r *run) wasEdited(m *mutation, at int) bool {
	stored := r.history.Last.Mutations[m.id]
	isIt := func(entry record.MutatedObject) bool { return r.history.Locate(entry.ObjectRef).Index == at }
	return slices.ContainsFunc(stored.Objects, isIt) && !r.digester.Holds(stored.Action, m.actionText())
}

// reconsider returns what a mutation is to make of a hand-written object, in the light of earlier runs.
func (r *run) reconsider(m *mutation, at int, o *object.Object, fresh outcome) outcome {
	entry, isRecorded := m.recorded[at]
	var replaced string
	if r.history.Keeps || isRecorded {
		replaced = fresh.replaced(o)
	}
	switch isRestored := r.digester.Holds(entry.Before, replaced); {
	case entry.State == record.Unmatched:
		return outcome{object: o, unmatched: true}
	case entry.State == record.Once && !isRestored,
		isRecorded && !fresh.succeeds() && (entry.State == record.Done || r.history.Locate(entry.ObjectRef).Shared):
		fresh, replaced = outcome{object: o, earlier: true}, ""
	case !isRecorded && fresh.changes(o) && fresh.object != nil:
		fresh.err = r.checkFirstTime(m, at, o, fresh.object)
	}
	if fresh.counts() {
		m.counted[at] = application{fresh.found, replaced}
	}
	return fresh
}

// replaced lists the values of o that the outcome changes. It has none for a deletion.
func (result outcome) replaced(o *object.Object) string {
	if !result.changes(o) || result.object == nil {
		return ""
	}
	return replay.Replaced(viewOf(o).Root(), viewOf(result.object).Root(), nil)
}

// checkFirstTime fails where an earlier run may have made a change that no record
// lists. For an append the list shows that. Any other change that would repeat
// itself is safe only while the record has lost none of its objects.
func (r *run) checkFirstTime(m *mutation, at int, before, after *object.Object) error {
	if appended := replay.Appended(before.Root(), after.Root(), nil); len(appended) > 0 {
		return r.checkAppended(at, appended)
	}
	if len(m.lost) > 0 && r.try(m, after).changes(after) {
		return lostError(m.lost[0].ObjectRef)
	}
	return nil
}

func lostError(ref record.ObjectRef) error {
	return fmt.Errorf("an earlier run has changed %s, which is gone; if this is that object, write its name, namespace and subpackage in the %s, else remove the entry there, %s",
		ref.ID(), record.MutationKind, useExtras)
}

// checkAppended fails if an object came into the run with all the items that are appended to it.
func (r *run) checkAppended(at int, appended []replay.Item) error {
	isNew := func(item replay.Item) bool {
		had := yamlnode.Items(r.in.Items[at].Get(item.Path...))
		return !slices.ContainsFunc(had, func(old *yamlnode.Node) bool { return yamlnode.Equal(old, item.Node) })
	}
	if len(appended) == 0 || slices.ContainsFunc(appended, isNew) || r.in.Host == fn.Helm { // Helm's objects come from a chart
		return nil
	}
	return fmt.Errorf("%s already has what the mutation adds, perhaps from an earlier run; take it out of the file so that it is added once, %s", appended[0].Path, useExtras)
}

// checkAllAppended judges the run as a whole, so it sees the overlay's appends, and each item as later mutations left it.
func (r *run) checkAllAppended() {
	for at, o := range r.in.Items {
		if r.items[at] == nil || !r.handWritten[at] {
			continue
		}
		if err := r.checkAppended(at, replay.Appended(o.Root(), r.items[at].Root(), nil)); err != nil {
			r.findings.Add(finding.Errorf("%s: %v", o, err).At(o))
		}
	}
}

// storeHistory returns the items with the MutationRecord for the next run, if that needs one.
func (r *run) storeHistory(mutations []*mutation) ([]*object.Object, error) {
	r.history.Next.Mutations = map[string]record.AppliedMutation{}
	for _, m := range mutations {
		r.remember(m)
	}
	return r.history.Store(r.remaining(), func(item *object.Object, file string) *object.Object {
		return newFiles(r.remaining()).inFile(item, file)
	})
}

// remember puts into the next record what the next run needs to know of a mutation.
func (r *run) remember(m *mutation) {
	next := record.AppliedMutation{Objects: m.deleted, Found: m.usedUp}
	for _, at := range r.candidates(m) {
		if !r.handWritten[at] {
			continue
		}
		did, counted := m.counted[at]
		entry, stillFound := r.nextEntry(m, at)
		isNeeded := entry.State != record.Matched || counted && r.hasOtherConfigs
		if isNeeded {
			next.Objects = append(next.Objects, entry)
		}
		for _, key := range did.found {
			if isNeeded || !slices.Contains(stillFound, key) {
				next.Found = append(next.Found, key)
			}
		}
	}
	if len(next.Objects)+len(next.Found) == 0 {
		return
	}
	slices.SortFunc(next.Objects, func(a, b record.MutatedObject) int { return a.Compare(b.ObjectRef) })
	next.Found = slices.Compact(slices.Sorted(slices.Values(next.Found)))
	next.Match, next.Action = r.digester.Digest(m.matchText(), false), r.digester.Digest(m.actionText(), m.mayHoldSecret)
	r.history.Next.Mutations[m.id] = next
}

// nextEntry compares what a mutation did to an item with what it would do to the
// run's result. It also returns the keys of images or registries that fit the result.
func (r *run) nextEntry(m *mutation, at int) (record.MutatedObject, []string) {
	input, result := r.in.Items[at], r.items[at]
	earlier, isRecorded := m.recorded[at]
	did, counted := m.counted[at]
	isUnchanged := result != nil && input.File() == result.File() && yamlnode.Equal(input.Root(), result.Root())
	if isUnchanged && isRecorded {
		return earlier, did.found
	}
	entry := record.MutatedObject{ObjectRef: r.refTo(at, earlier.Was), State: record.Matched}
	if isUnchanged {
		return entry, did.found
	}
	retry := r.try(m, result)
	switch {
	case !counted && retry.counts():
		entry.State = record.Unmatched
	case retry.changes(result) || retry.moves:
		entry.State = record.Once
		// Where later mutations undid this one, the result would pass for restored.
		if did.replaced == "" {
			entry.Before = earlier.Before
		} else if did.replaced != retry.replaced(result) {
			entry.Before = r.digester.Digest(did.replaced, result.IsSecret())
		}
	case counted && !retry.succeeds():
		entry.State = record.Done
	}
	return entry, retry.found
}

// refTo names a hand-written item as the run left it. Was is what an earlier run knew of its first identity.
func (r *run) refTo(at int, was object.ID) record.ObjectRef {
	ref := record.RefTo(cmp.Or(r.items[at], r.deleted[at]))
	ref.Deleted = r.items[at] == nil
	if first := cmp.Or(was, r.in.Items[at].ID()); first != ref.ID() {
		ref.Was = first
	}
	return ref
}

func (m *mutation) matchText() string { return m.Match.String() + " except " + m.Exclude.String() }

// actionText must stay the same from release to release, since MutationRecords hold its digest.
func (m *mutation) actionText() string {
	text := "in " + m.scope.text
	for _, body := range []*yamlnode.Node{m.Merge.Node, m.JSON6902.Node, m.Strategic.Node} {
		text += "\n" + yamlnode.Canonical(body)
	}
	if m.Defaults.Node != nil {
		text += "\ndefaults " + yamlnode.Canonical(m.Defaults.Node)
	}
	if m.Harden != nil {
		text += "\nharden " + yamlnode.Canonical(m.Harden.extra)
	}
	add := func(name string, isSet bool, value any) {
		if isSet {
			node, _ := yamlnode.From(value) // all are plain data
			text += "\n" + name + " " + yamlnode.Canonical(node)
		}
	}
	add("mergeLists", m.MergeLists != nil, m.MergeLists)
	add("mergeLists", m.MergeListsAlias != nil, m.MergeListsAlias)
	add("images", m.Images != nil, m.Images)
	add("registries", m.Registries != nil, m.Registries)
	add("replace", m.Replace != nil, m.Replace)
	add("moveTo", m.MoveTo != "", m.MoveTo)
	return text
}
