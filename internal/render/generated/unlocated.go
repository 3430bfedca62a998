package generated

import (
	"cmp"
	"fmt"
	"slices"
)

func isUnlocated(d *draw) bool { return d.state == unlocated }

// renewUnlocated gives real values to the draws that lie in no field, where a field that is new or whose file is gone is made from them.
func (a *analysis) renewUnlocated() {
	anyUnlocated := a.probe(isUnlocated)
	var ofDeletedSecrets, others, stored []*field
	for _, f := range a.fields {
		switch {
		case f.earlier.stored() || f.supplied != nil:
			stored = append(stored, f)
		case f.deleted() || a.isTrigger(f) || !anyUnlocated.reaches(f):
		case f.isSecretData() && f.gone() != "":
			ofDeletedSecrets = append(ofDeletedSecrets, f)
		default:
			others = append(others, f)
		}
	}
	if len(ofDeletedSecrets)+len(others) == 0 {
		return
	}
	if !slices.ContainsFunc(stored, anyUnlocated.reaches) {
		// No stored field shares a draw with them, so all cheap draws can be made anew.
		// Keys, certificates and hashes are made only if a field needs them.
		for _, d := range a.draws {
			if isUnlocated(d) && !d.isSlow() {
				a.renew(d, "")
			}
		}
	}
	for _, d := range a.drawsOf(ofDeletedSecrets, filter(a.draws, isUnlocated)) {
		a.renew(d, ofDeletedSecrets[0].gone())
	}
	draws := a.drawsOf(others, filter(a.draws, isUnlocated))
	shared := a.probe(func(d *draw) bool { return slices.Contains(draws, d) && !d.isTime() })
	shared.throughKept = true
	allGone := !slices.ContainsFunc(others, func(f *field) bool { return f.gone() == "" })
	for _, f := range stored {
		if f.earlier.stored() && !a.isTrigger(f) && (f.isSecretData() || !allGone) && shared.reaches(f) {
			a.findings.Add(a.cannotKeep(f.earlier, "it does not give back the value that "+a.describe(others[0])+" must be made from too"))
		}
	}
	for _, d := range draws {
		a.renew(d, others[0].gone())
	}
}

// gone returns why the field's object is not stored, if the user removed it.
func (f *field) gone() string {
	if f.owner.earlier == nil {
		return ""
	}
	return f.owner.earlier.gone
}

// renewDropped renews the draws that only deleted objects held, if a field that needs
// a new text is made from them. It reports whether it renewed any.
func (a *analysis) renewDropped() (renewed bool) {
	candidates := filter(a.draws, func(d *draw) bool { return d.state == dropped })
	if len(candidates) == 0 {
		return false
	}
	fields := filter(a.fields, func(f *field) bool {
		return !f.deleted() && !a.hasSameInputs(f) && (!f.earlier.stored() || !a.isTrigger(f))
	})
	for _, d := range a.drawsOf(fields, candidates) {
		reason := fmt.Sprintf("%s needs a value of %s, which a mutation deletes", a.describe(fields[0]), d.earlier.fields[0].owner.id)
		renewed = a.renew(d, cmp.Or(fields[0].gone(), reason)) || renewed
	}
	return renewed
}

// checkAgreement fails where stored fields differ that the chart now fills alike. The record
// cannot tell that of fields whose draws cannot be read back, since those have no IDs.
func (a *analysis) checkAgreement() {
	byText := map[string]*field{}
	for _, f := range a.fields {
		if f.origin != fromStored || !f.isSecretData() || f.earlier.content == nil || len(f.spans) > 0 || f.conditional {
			continue
		}
		text := textOf(f.owner.first.Get(f.path...)) + textOf(f.owner.alternate.Get(f.path...))
		if other := byText[text]; other == nil {
			byText[text] = f
		} else if other.earlier.content.Digest != f.earlier.content.Digest && len(text) >= 4*distinctive {
			a.findings.Add(a.cannotKeep(f.earlier, "the chart now gives it the value of another field"))
		}
	}
}

// findOrphans marks the deleted objects that must stay deleted, since they get
// new values while other objects keep fields that were made from the old ones.
func (a *analysis) findOrphans() {
	remaining := filter(a.fields, func(f *field) bool { return f.origin != fromReplay && !f.deleted() })
	if len(remaining) == 0 || !slices.ContainsFunc(a.objects, func(o *renderedObject) bool { return o.deletedBy() != "" && len(o.fields) > 0 }) {
		return
	}
	candidates := filter(a.draws, func(d *draw) bool { return d.state == dropped || isUnlocated(d) && !d.isTime() })
	anyCandidate := a.probe(func(d *draw) bool { return slices.Contains(candidates, d) })
	if !slices.ContainsFunc(remaining, anyCandidate.reaches) {
		return
	}
	deleted := filter(a.fields, func(f *field) bool { return f.deleted() && !a.isTrigger(f) && f.origin == fromReplay })
	draws := a.drawsOf(deleted, candidates)
	shared := a.probe(func(d *draw) bool { return slices.Contains(draws, d) })
	shared.throughKept = true
	if slices.ContainsFunc(remaining, shared.reaches) {
		for _, f := range deleted {
			f.owner.orphaned = f.owner.orphaned || shared.reaches(f)
		}
	}
}
