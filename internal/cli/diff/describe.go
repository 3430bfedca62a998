package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/validate/apiserver"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Comparison is two states of one package in one environment.
type Comparison struct {
	// Package is "" outside a workspace, and Environment if none is chosen.
	Package, Environment string
	// Before and After are all the items of each state, with their records.
	Before, After []*object.Object
	// Changes is usually Between(Before, After).
	Changes []Change
	// Secrets is what the render came across. The values of the Secrets and of the
	// generated fields in Before, After and Context are added to it.
	Secrets *redact.Set
	// Context is the other objects that were read or made on the way to either state.
	Context []*object.Object
	// KeptElsewhere is the generated values that other packages hold, such as this one after a rename.
	KeptElsewhere record.Values
	// Full shows version labels and the schemas of CRDs like any other field.
	Full bool
}

// Describe masks, sums up and sorts the changes.
func Describe(c Comparison) (Report, error) {
	d := describer{Comparison: c, scope: Scope{Package: oneLine(c.Package)}}
	if c.Environment != "" {
		d.scope.Environments = []string{oneLine(c.Environment)}
	}
	d.recordsBefore, _ = record.Find(c.Before) // a render fails on a damaged record that it needs
	d.recordsAfter, _ = record.Find(c.After)
	report := Report{Environments: d.scope.Environments, Charts: d.chartChanges()}
	if len(c.Changes) == 0 {
		return report, nil
	}
	d.redactor = newRedactor(c.Secrets, slices.Concat(c.Context, c.Before, c.After))
	d.server = apiserver.New(c.After)
	d.remaining = sync.OnceValue(func() map[object.ID]bool { return deployedIDs(c.After) })
	d.kept = d.recordsAfter.SecretValues()
	maps.Copy(d.kept, c.KeptElsewhere)
	report.Images = d.imageChanges()
	var err error
	report.Objects, err = parallel.Try(c.Changes, d.objectChange)
	sortObjects(report.Objects)
	return report, err
}

// describer is safe for concurrent use.
type describer struct {
	Comparison
	scope                       Scope
	recordsBefore, recordsAfter record.Set
	redactor                    *redactor
	server                      *apiserver.Server
	// kept is the generated values of After and of KeptElsewhere.
	kept record.Values
	// remaining returns the identities of After.
	remaining func() map[object.ID]bool
}

// printable masks a name or message that came from an object, and keeps it to one line.
func (d describer) printable(text string) string { return oneLine(d.redactor.hide(text)) }

func (d describer) objectChange(c Change) (ObjectChange, error) {
	before, after := c.before(), c.after()
	id := cmp.Or(after, before).ID()
	o := ObjectChange{Scope: d.scope, Action: Changed, Group: d.printable(id.Group), Kind: d.printable(id.Kind), Name: d.printable(id.Name)}
	if id.Namespace != "" {
		o.Namespaces = []string{d.printable(id.Namespace)}
	}
	o.Hook = cmp.Or(after, before).IsHook()
	o.DataLoss = d.dataLoss(before, after)
	switch {
	case before == nil:
		o.Action = Added
	case after == nil:
		o.Action = Removed
		c = Change{{Cause: c[len(c)-1].Cause, Before: before}} // the edits on the way are of no consequence
	default:
		o.Refusals = d.refusals(before, after)
	}
	isCRD := cmp.Or(after, before).IsCRD()
	if isCRD {
		o.CRDVersions = d.printable(describeVersions(before, after))
	}
	if o.Action == Changed && !d.Full && len(o.Refusals) == 0 {
		o.VersionOnly, o.RestartsPods = differsInVersionsOnly(before, after)
	}
	if o.VersionOnly || isCRD && o.Action != Changed && !d.Full {
		return o, nil
	}
	for _, edit := range c {
		// A version label can be the very reason for a refusal.
		hunks, err := d.hunksOf(edit, d.Full || len(o.Refusals) > 0)
		if err != nil {
			return o, fmt.Errorf("%s: %w", o, err)
		}
		o.Hunks = append(o.Hunks, hunks...)
	}
	for i := range o.Hunks {
		o.Hunks[i].Environments = d.scope.Environments
	}
	return o, nil
}

func (d describer) refusals(before, after *object.Object) []Refusal {
	if before.ID() != after.ID() {
		return nil // a renamed object is not updated
	}
	// Most objects of an upgrade change only their own labels, which the server never refuses.
	isBody := func(key string) bool { return key != "metadata" }
	if yamlnode.Equal(yamlnode.Filter(before.Root(), isBody), yamlnode.Filter(after.Root(), isBody)) {
		return nil
	}
	var refusals []Refusal
	for _, fault := range d.server.Update(before, after) {
		refusals = append(refusals, Refusal{d.printable(fault.Field.String()), d.printable(fault.Reason)})
	}
	return refusals
}

func (d describer) hunksOf(e Edit, showVersionLabels bool) ([]Hunk, error) {
	var before, after *yamlnode.Node
	if e.Before != nil {
		before = e.Before.Visible()
	}
	if e.After != nil {
		after = e.After.Visible()
	}
	if !showVersionLabels {
		before, after = withoutChanged(before, after, isVersionLabel)
	}
	var schemaHunks []Hunk
	if !d.Full && e.Before != nil && e.After != nil && e.After.IsCRD() {
		schemaHunks = d.schemaHunks(before, after)
		before, after = withoutSchemas(before), withoutSchemas(after)
	}
	if after != nil {
		after = yamlnode.Fold(before, after) // so that order and spelling make no difference
	}
	tags := newTags()
	beforeText, errBefore := d.redactor.show(e.Before, before, tags)
	afterText, errAfter := d.redactor.show(e.After, after, tags)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, err
	}
	result, err := hunks(oneLine(e.Cause), beforeText, afterText, tags)
	return append(schemaHunks, result...), err
}

// chartChanges pairs the releases of both states by name.
func (d describer) chartChanges() []ChartChange {
	var changes []ChartChange
	indexes := map[[2]string]int{}
	changeOf := func(stored *record.Stored) *ChartChange {
		key := [2]string{stored.Item.File().Subpackage, stored.Release}
		if _, known := indexes[key]; !known {
			indexes[key] = len(changes)
			changes = append(changes, ChartChange{Scope: d.scope, Release: oneLine(stored.Release)})
		}
		return &changes[indexes[key]]
	}
	chartOf := func(stored *record.Stored) Chart {
		return Chart{oneLine(stored.Chart.Name), oneLine(stored.Chart.Version), oneLine(stored.Chart.AppVersion)}
	}
	for _, stored := range d.recordsBefore.All {
		changeOf(stored).From = chartOf(stored)
	}
	for _, stored := range d.recordsAfter.All {
		changeOf(stored).To = chartOf(stored)
	}
	return slices.DeleteFunc(changes, func(c ChartChange) bool { return c.From == c.To })
}
