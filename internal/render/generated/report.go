package generated

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// checkKept refuses Secret data that is new in a run whose output is not stored.
func (a *analysis) checkKept() {
	if a.Keeps {
		return
	}
	changed := a.probe(func(d *draw) bool { return d.state == fresh })
	if len(changed.varied) > 0 {
		a.Reuse.Forbid()
	}
	fields := a.list(func(f *field) bool {
		return !a.AllowUnstable && f.isSecretData() && f.origin == fromReplay && !f.deleted() && changed.reaches(f)
	})
	if fields != "" {
		a.findings.Add(finding.Errorf("the chart generates Secret data that this run would not keep, so each apply would change it: %s; %s; "+
			"or keep it with `kpt fn render`, `lastmile render --write` or `--output`; or accept that with allowUnstable: true", fields, record.WaysOut))
	}
}

// warnOfRenewals names each field that gets a new value, and each Secret that takes over the values of one with another name.
func (a *analysis) warnOfRenewals() {
	reasons := map[string]bool{}
	moved := map[*earlierObject]*renderedObject{}
	for _, f := range a.fields {
		reasons[f.renewed] = true
		if f.isSecretData() && f.earlier.stored() && f.earlier.owner.id.Name != f.owner.first.Name() && !f.owner.hasGeneratedName() {
			moved[f.earlier.owner] = f.owner
		}
	}
	delete(reasons, "")
	for reason := range reasons {
		a.findings.Add(finding.Warningf("generated values were renewed, because %s: %s", reason, a.list(func(f *field) bool { return f.renewed == reason })))
	}
	for from, to := range moved {
		a.findings.Add(finding.Warningf("%s takes over generated values of %s; if it should have its own, delete its file and render again", to.first, from.id))
	}
}

// warnOfLosses names the generated values of Secrets that the chart no longer renders, as when the values now set a password.
func (a *analysis) warnOfLosses(result Result) {
	matched, remaining := map[*earlierObject]map[record.Field]bool{}, map[int]bool{}
	successors := map[*earlierObject]*object.Object{}
	for _, o := range a.objects {
		successors[o.earlier] = result.Objects[o.index]
	}
	for _, o := range a.earlier.objects {
		matched[o] = map[record.Field]bool{}
	}
	for _, f := range filter(a.fields, func(f *field) bool { return f.earlier != nil }) {
		matched[f.earlier.owner][f.earlier.name] = true
	}
	for _, d := range result.Draws {
		remaining[d.ID] = true
	}
	for _, o := range filter(a.earlier.objects, func(o *earlierObject) bool { return o.entry != nil }) {
		lost := filter(o.storedKeys(), func(f *earlierField) bool {
			return !matched[o][f.name] && !f.hasOnly(remaining) && !f.isUnchangedIn(successors[o])
		})
		names := keysOf(lost, func(f *earlierField) string { return f.name.String() })
		for _, f := range a.fields {
			if f.earlier != nil && f.earlier.owner == o && a.losesAPart(f, result.Objects[f.owner.index]) {
				names = append(names, "a part of "+f.earlier.name.String())
			}
		}
		if len(names) > 0 {
			a.findings.Add(finding.Warningf("%s: the chart no longer generates %s, so the stored value is replaced or removed; if it is still in use, take it from %s as it was before this render",
				o.id, finding.Enumerate(names), fileOf(o.item)))
		}
	}
}

// losesAPart reports whether a Secret's field, which is still generated, lacks one of the values that it was stored with.
func (a *analysis) losesAPart(f *field, rendered *object.Object) bool {
	if !f.isSecretData() || f.origin != fromReplay || f.supplied != nil || !f.earlier.stored() || f.earlier.content == nil {
		return false
	}
	text := f.textIn(rendered.Get(f.path...))
	return slices.ContainsFunc(f.earlier.content.Spans, func(s record.Span) bool {
		value := a.earlier.draws[s.Draw].value
		return a.isLost(s) && (value == "" || !strings.Contains(text, encoding(s.Encoding).encode(value)))
	})
}

// hasOnly reports whether the field has draws, and all of them are among the IDs.
func (f *earlierField) hasOnly(ids map[int]bool) bool {
	return f.content != nil && len(f.content.Spans) > 0 && !slices.ContainsFunc(f.content.Spans, func(s record.Span) bool { return !ids[s.Draw] })
}

// isUnchangedIn reports whether a Secret, which may be nil, has the field's value under the same key.
func (f *earlierField) isUnchangedIn(secret *object.Object) bool {
	key := f.name.SecretKey()
	return secret != nil && !f.locked && secret.Data()[key] == f.owner.data[key]
}

// list names the fields that include accepts, by object.
func (a *analysis) list(include func(*field) bool) string {
	var objects []string
	for _, o := range a.objects {
		var names []string
		for _, f := range o.fields {
			if include(f) {
				names = append(names, f.name.String())
			}
		}
		if len(names) > 0 {
			objects = append(objects, fmt.Sprintf("%s (%s)", a.nameOf(o), finding.Enumerate(names)))
		}
	}
	return strings.Join(objects, ", ")
}

// cannotKeep is the error for a stored field whose value would be lost.
func (a *analysis) cannotKeep(f *earlierField, cause string) finding.Finding {
	owner := f.owner
	switch {
	case owner.item == nil:
		return finding.Errorf("%s: the generated %s cannot be kept: %s; %s", owner.id, f.name, cause, record.WaysOut)
	case f.edited:
		return editedError(f)
	case f.locked:
		return finding.Errorf("%s: the generated %s is encrypted, and %s; supply the key, or the live Secret as a local-config Secret, or delete %s to accept new values",
			owner.id, f.name, cause, fileOf(owner.item)).At(owner.item)
	}
	return finding.Errorf("%s: the generated %s cannot be kept: %s; %s; or delete %s to accept a new one",
		owner.id, f.name, cause, record.WaysOut, fileOf(owner.item)).At(owner.item)
}

func editedError(f *earlierField) finding.Finding {
	return finding.Errorf("%s: a later step or an edit %s the generated %s, so the chart's value cannot be kept; %s; or delete %s to renew it",
		f.owner.item, ifElse(f.stored(), "changed", "removed"), f.name, record.WaysOut, fileOf(f.owner.item)).At(f.owner.item)
}

// describe names a field for a message.
func (a *analysis) describe(f *field) string {
	return fmt.Sprintf("%s (%s)", a.nameOf(f.owner), f.name)
}

// nameOf names an object for a message, which must not show a stand-in.
func (a *analysis) nameOf(o *renderedObject) string {
	if o.hasGeneratedName() {
		return fmt.Sprintf("the %s of %s", o.first.Kind(), o.first.Source())
	}
	return o.first.String()
}
