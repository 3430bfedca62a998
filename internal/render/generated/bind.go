package generated

import (
	"cmp"
	"slices"
)

// bindDraws gives each draw that lies in a field its ID, its state and, if it can be had, its value.
func (a *analysis) bindDraws() error {
	// Where fields disagree, a Secret wins.
	fields := slices.Concat(filter(a.fields, (*field).isSecretData), filter(a.fields, func(f *field) bool { return !f.isSecretData() }))
	bound := map[*earlierDraw]*draw{}
	for _, d := range a.draws {
		if d.earlier != nil {
			bound[d.earlier] = d
			d.takeOver(d.earlier)
		}
	}
	for _, f := range fields {
		a.acceptMerge(f)
		if f.earlier != nil && f.earlier.content != nil {
			a.bindRecorded(f, bound)
		}
	}
	lastID := a.earlier.lastID
	for _, f := range fields {
		if f.supplied != nil {
			a.readSupplied(f)
		} else if f.earlier.stored() && !f.earlier.edited {
			a.readUnrecorded(f)
		}
		for _, s := range f.spans {
			d := a.drawOf[s.call]
			if d.id == 0 {
				lastID++
				d.id = lastID
			}
			d.field = cmp.Or(d.field, f)
		}
	}
	for _, d := range a.draws {
		if d.id != 0 && d.state == unlocated {
			d.state = fresh
		}
	}
	a.renewUnrecorded()
	return nil
}

// acceptMerge deals with a field that is not as the record says. A merge in Git can leave it so, with the
// record of one branch and the file of the other; then it still is what the chart renders. Anything else is an edit.
func (a *analysis) acceptMerge(f *field) {
	if f.earlier == nil || !f.earlier.edited || f.supplied != nil {
		return
	}
	text := f.textIn(f.earlier.node)
	_, fits := f.alignExactly(text, unknownValue)
	if fits && f.whole() {
		d := a.drawOf[f.spans[0].call]
		fits = isPEM(d.callID) || d.isHash() // a password fits whatever it is changed to
	}
	switch {
	case fits:
		f.earlier = f.earlier.owner.field(f.earlier.name)
	case f.isSecretData():
		a.findings.Add(editedError(f.earlier))
	}
}

// bindRecorded pairs the draws of a field with those that the record has for it.
func (a *analysis) bindRecorded(f *field, bound map[*earlierDraw]*draw) {
	was := a.earlier.patternOf(f.earlier)
	indexes, ok := pairSpans(was, f.pattern)
	if !ok && f.earlier.stored() && f.supplied == nil {
		a.findings.Add(a.cannotKeep(f.earlier, "the chart has changed the number of generated values in it, and which is which cannot be told"))
	}
	for i, index := range indexes {
		if index < 0 {
			continue
		}
		d, earlier := a.drawOf[f.spans[i].call], a.earlier.draws[was.spans[index].call.ordinal]
		switch other := bound[earlier]; {
		case d.earlier != nil && d.earlier != earlier:
			a.bindSecond(f, d, earlier)
		case other == nil || other == d:
			bound[earlier] = d
			d.takeOver(earlier)
		case other.lookedUp():
			bound[earlier] = d
			d.takeOver(earlier)
			a.join(other, d)
		case d.earlier == nil:
			// The chart now draws twice where it drew once. Both keep the value.
			d.takeOver(earlier)
			d.id = 0
		}
	}
}

// bindSecond deals with a chart that now puts one value into two fields that had a value each.
func (a *analysis) bindSecond(f *field, d *draw, earlier *earlierDraw) {
	switch {
	case !f.earlier.stored() || earlier.renewed != "" || f.supplied != nil:
	case d.state == fresh && d.earlier.renewed == "": // the file with the first value is gone, so keep the second
		d.takeOver(earlier)
	case f.isSecretData() && (earlier.value == "" || earlier.value != d.value) && d.renewed == "":
		a.findings.Add(a.cannotKeep(f.earlier, "the chart now gives it the value of another field"))
	}
}

// takeOver makes the draw the successor of one in the record.
func (d *draw) takeOver(earlier *earlierDraw) {
	d.earlier, d.id, d.renewed = earlier, earlier.ID, earlier.renewed
	if earlier.renewed != "" {
		d.state = fresh
		return
	}
	// The value stays, whatever length the chart now asks for.
	d.function, d.size = earlier.Function, earlier.Size
	inTheClear := find(earlier.fields, func(f *earlierField) bool { return f.node != nil && !f.edited && !f.owner.encrypted() })
	d.encrypted = inTheClear == nil && slices.ContainsFunc(earlier.fields, func(f *earlierField) bool { return f.owner.encrypted() })
	d.chosen = slices.ContainsFunc(earlier.fields, func(f *earlierField) bool { return isSlowDigest(f.content.Digest) })
	d.blocker = cmp.Or(
		find(earlier.fields, func(f *earlierField) bool { return f.locked }),
		find(earlier.fields, func(f *earlierField) bool { return f.owner.item != nil && !f.overwritten() }))
	switch {
	case earlier.value != "":
		d.state, d.value = kept, earlier.value
	case d.blocker != nil:
		d.state = ifElse(d.blocker.locked, locked, unreadable)
	case slices.ContainsFunc(earlier.fields, func(f *earlierField) bool { return f.owner.deletedBy != "" || f.overwritten() }):
		d.state = dropped
	default:
		d.state = fresh
		if len(earlier.fields) > 0 {
			d.renewed = earlier.fields[0].owner.gone
		}
	}
}

// renewUnrecorded renews the draws of a Secret whose file is gone, where the record does not say which those are.
func (a *analysis) renewUnrecorded() {
	for _, f := range a.fields {
		if f.earlier == nil || f.earlier.content != nil || f.earlier.owner.gone == "" || !f.isSecretData() {
			continue
		}
		for _, s := range f.spans {
			a.renew(a.drawOf[s.call], f.earlier.owner.gone)
		}
	}
}
