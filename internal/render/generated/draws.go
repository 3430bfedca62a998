package generated

import (
	"cmp"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// findFields compares renders with different stand-ins, and makes a draw of each call.
func (a *analysis) findFields() error {
	l := newLocator(a.first, a.alternate)
	renders := []render{a.first, a.alternate}
	for range l.moreRenders() {
		renders = append(renders, a.render(a.numbers.standIns(func(id callID) bool { return l.takesAlternate(id, len(renders)) })))
	}
	objects := make([][]*object.Object, len(renders))
	for i, r := range renders {
		ordered, err := inOrderOf(a.first.Objects, r)
		if err != nil {
			return err
		}
		objects[i] = ordered
	}
	a.makeDraws()
	for i, first := range a.first.Objects {
		o := &renderedObject{index: i, first: first, alternate: objects[1][i]}
		a.objects = append(a.objects, o)
		for _, path := range differences(first.Root(), o.alternate.Root(), nil, nil) {
			f := a.addField(o, path)
			if yamlnode.IsScalar(first.Get(path...)) {
				f.pattern = l.locate(keysOf(objects, func(all []*object.Object) string { return all[i].Text(path...) }))
			}
		}
	}
	a.joinRounds(l, renders)
	a.unlocateRestartAnnotations()
	return nil
}

// callNumbers gives each call a number for its stand-ins. The short ones are counted apart, since their stand-ins soon repeat.
type callNumbers struct {
	byCall      map[callID]int
	short, long int
}

func (n *callNumbers) standIns(takesAlternate func(callID) bool) valueSource {
	return func(c call) (string, error) {
		if _, numbered := n.byCall[c.callID]; !numbered {
			count := ifElse(len(c.size) > 0 && (c.size[0] < distinctive || c.function == "randInt"), &n.short, &n.long)
			n.byCall[c.callID] = *count
			*count++
		}
		if c.isShortShuffle() {
			return anonymousStandIn(c, takesAlternate(c.callID)), nil
		}
		return standIn(c.function, c.size, n.byCall[c.callID], "", takesAlternate(c.callID)), nil
	}
}

func (a *analysis) addField(o *renderedObject, path yamlnode.Path) *field {
	f := &field{owner: o, path: path, name: record.FieldAt(o.first.Root(), path)}
	o.fields, a.fields = append(o.fields, f), append(a.fields, f)
	return f
}

func (a *analysis) makeDraws() {
	a.drawOf = make(map[callID]*draw, len(a.first.calls))
	byValue := map[string]*draw{}
	alternateInputs := a.alternate.inputs()
	for _, c := range a.first.calls {
		d := &draw{call: c, keyDraw: byValue[c.key], issuerDraw: byValue[c.issuer], derived: c.inputs != alternateInputs[c.callID]}
		a.drawOf[c.callID], byValue[a.first.values[c.callID]], a.draws = d, d, append(a.draws, d)
	}
	for _, d := range a.draws {
		if d.lookedUp() {
			d.earlier = a.earlier.draws[d.ordinal]
			d.keyDraw, d.issuerDraw = a.lookedUpDraw(d.earlier.Key), a.lookedUpDraw(d.earlier.Issuer)
		}
	}
}

func (a *analysis) lookedUpDraw(id int) *draw {
	if earlier := a.earlier.draws[id]; earlier != nil {
		return a.drawOf[callID{function: earlier.Function, ordinal: id}]
	}
	return nil
}

// inputs returns the arguments of each call.
func (r render) inputs() map[callID]string {
	inputs := make(map[callID]string, len(r.calls))
	for _, c := range r.calls {
		inputs[c.callID] = c.inputs
	}
	return inputs
}

// joinRounds makes one draw of the calls that fill the same field in different rounds. So a looked-up
// object agrees with what the chart copies from it, and with what the chart fills from the same variable.
func (a *analysis) joinRounds(l locator, renders []render) {
	for _, f := range a.fields {
		id := a.cluster.id(f.owner.first.ID())
		inEarlierRound := func(r render) *object.Object { return cmp.Or(r.offered[id], r.firstRound[id]) }
		if slices.ContainsFunc(renders, func(r render) bool { return inEarlierRound(r) == nil }) {
			continue
		}
		offered := l.locate(keysOf(renders, func(r render) string { return textOf(f.name.In(inEarlierRound(r).Root())) }))
		if !slices.EqualFunc(offered.spans, f.spans, func(x, y span) bool { return x.call.function == y.call.function }) {
			continue
		}
		for i, s := range f.spans {
			first, last := offered.spans[i].call, a.drawOf[s.call]
			// A certificate that an earlier round makes must be for the key that the chart then looks up.
			isStoredKey := last.lookedUp() && last.isKey()
			if !first.lookedUp() && (last.round > first.round || isStoredKey) {
				a.join(a.drawOf[first], last)
			}
		}
	}
}

// join merges one draw into another, so that the calls of both return one value. It does the same for a certificate's key and CA.
func (a *analysis) join(from, to *draw) {
	if from == nil || to == nil || from == to {
		return
	}
	for id, d := range a.drawOf {
		if d == from {
			a.drawOf[id] = to
		}
	}
	a.draws = slices.DeleteFunc(a.draws, func(d *draw) bool { return d == from })
	for _, d := range a.draws {
		if d.keyDraw == from {
			d.keyDraw = to
		}
		if d.issuerDraw == from {
			d.issuerDraw = to
		}
	}
	if !from.lookedUp() {
		a.join(from.keyDraw, to.keyDraw)
		a.join(from.issuerDraw, to.issuerDraw)
	}
}

// unlocateRestartAnnotations drops the spans of the draws that lie in pod annotations alone. Those are
// not kept as values: such an annotation gets a new one when its pods' config changes.
func (a *analysis) unlocateRestartAnnotations() {
	elsewhere := map[*draw]bool{}
	for _, f := range a.fields {
		for _, s := range f.spans {
			elsewhere[a.drawOf[s.call]] = elsewhere[a.drawOf[s.call]] || !isPodAnnotation(f.owner.first, f.path)
		}
	}
	for _, f := range a.fields {
		if !slices.ContainsFunc(f.spans, func(s span) bool { return elsewhere[a.drawOf[s.call]] }) {
			f.spans, f.complete = nil, false
		}
	}
}
