package generated

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// origin says where a generated field's text comes from.
type origin int

const (
	// fromReplay is the render with real values.
	fromReplay origin = iota
	// fromStored is the stored object, or its ciphertext.
	fromStored
	// fromSupplied is a local-config Secret.
	fromSupplied
	// fromDigest is a made-up checksum, for one that has to change and that a run without the SOPS key, or any run, cannot compute.
	fromDigest
)

// decide works out which draws are renewed, and where each field's text comes from.
func (a *analysis) decide() error {
	hasInputs := filter(a.fields, func(f *field) bool { return !f.whole() && a.remembers() })
	for i, digest := range parallel.Map(hasInputs, a.digestInputs) {
		hasInputs[i].inputs = digest
	}
	a.renewChangedInputs()
	a.renewRestoredCertificates()
	a.renewUnlocated()
	for more := true; more; { // each renewal can call for others
		more = a.renewWhatMustMatch() || a.renewDropped()
	}
	if err := a.checkLookedUp(); err != nil {
		return err
	}
	a.checkCertificates()
	a.chooseOrigins()
	return a.unstable
}

func (a *analysis) digestInputs(f *field) string {
	return slowDigest(a.earlier.salt, a.standIns.inputsOf(a.standInOf(f), f.path, len(f.spans) > 0))
}

// isTrigger reports whether the field is a checksum or a restart annotation, whose value matters only in that it changes.
func (a *analysis) isTrigger(f *field) bool {
	return len(f.spans) == 0 && (isChecksum(a.standInOf(f), f.path) || isPodAnnotation(a.standInOf(f), f.path))
}

// hasSameInputs reports whether the record shows the field to be made of the same text and the same draws as when it was stored.
func (a *analysis) hasSameInputs(f *field) bool {
	if !f.earlier.stored() || f.earlier.edited || f.earlier.content == nil {
		return false
	}
	sameSpan := func(was record.Span, is span) bool {
		// A whole field has no digest of its inputs, so only its encoding shows a change.
		sameEncoding := !f.whole() || slices.Contains(is.encoding.spellings(), encoding(was.Encoding))
		return was.Draw == a.drawOf[is.call].id && sameEncoding
	}
	was := f.earlier.content
	return was.Inputs == f.inputs && was.Base64 == f.layers && slices.EqualFunc(was.Spans, f.spans, sameSpan)
}

// fitsLines reports whether a stored or supplied text has all the lines of the field that hold nothing generated.
func (f *field) fitsLines(node *yamlnode.Node) bool {
	decode := func(n *yamlnode.Node) []string {
		text := f.textIn(n)
		return strings.Split(text, "\n")
	}
	alternate, actual := decode(f.owner.alternate.Get(f.path...)), decode(node)
	return !slices.ContainsFunc(decode(f.owner.first.Get(f.path...)), func(line string) bool {
		return slices.Contains(alternate, line) && !slices.Contains(actual, line) && !strings.Contains(line, "-----")
	})
}

// probes is what chooseOrigins needs to know of the fields.
type probes struct {
	// Each tells which fields are made from some draws: changed from those with new values,
	// lost from those that lie in no field, and missing from those that are stored but cannot be read.
	changed, lost, missing *probe
	// time varies the clock.
	time *probe
	// withheld varies the draws that some run cannot read, such as one without the key.
	withheld *probe
}

func (a *analysis) chooseOrigins() {
	isMissing := func(d *draw) bool { return d.state == locked || d.state == unreadable }
	p := probes{
		changed:  a.probe((*draw).isNew),
		lost:     a.probe(func(d *draw) bool { return isUnlocated(d) && !d.isTime() }),
		missing:  a.probe(isMissing),
		time:     a.probe((*draw).isTime),
		withheld: a.probe(func(d *draw) bool { return isMissing(d) || d.encrypted || d.state == dropped }),
	}
	for _, f := range a.fields {
		if !a.isTrigger(f) {
			f.origin = a.originOfValue(f, p)
		}
	}
	for _, f := range a.fields {
		if a.isTrigger(f) {
			f.origin = a.originOfTrigger(f, p)
		}
	}
	a.findOrphans()
	a.checkAgreement()
}

// cannotRemake reports whether a replay would give the field other random text than it has.
func (p probes) cannotRemake(f *field) bool { return p.lost.reaches(f) || p.missing.reaches(f) }

// originOfValue is for a field that is no trigger.
func (a *analysis) originOfValue(f *field, p probes) origin {
	if f.supplied != nil {
		return a.originOfSupplied(f, p)
	}
	changed := f.earlier != nil && !f.deleted() && p.changed.reaches(f)
	switch {
	case !changed && a.keepsItsText(f, p):
		return fromStored
	case f.deleted():
		f.owner.orphaned = f.owner.orphaned || p.missing.reaches(f)
	case p.missing.reaches(f):
		a.findings.Add(a.cannotKeep(a.blockerOf(f, p.missing), a.describe(f)+" has to be made from it again"))
	case f.earlier != nil && (f.earlier.stored() || f.earlier.edited) && p.lost.reaches(f):
		a.findings.Add(a.cannotKeep(f.earlier, "what it is made of has changed, and the random part of it cannot be read back"))
	case a.swapsAValue(f):
		a.findings.Add(a.cannotKeep(f.earlier, "the chart now generates another kind of value in its place"))
	}
	if changed {
		f.renewed = a.reasonFor(f)
	}
	return fromReplay
}

// swapsAValue reports whether a Secret's stored field loses a generated value and gains a new one.
func (a *analysis) swapsAValue(f *field) bool {
	isNew := func(s span) bool { return a.drawOf[s.call].state == fresh && a.drawOf[s.call].earlier == nil }
	if !f.isSecretData() || !f.earlier.stored() || f.earlier.content == nil || !slices.ContainsFunc(f.spans, isNew) {
		return false
	}
	if len(f.earlier.content.Spans) == 0 {
		return f.complete // the part that could not be read back is gone
	}
	return slices.ContainsFunc(f.earlier.content.Spans, a.isLost)
}

// isLost reports whether the draw of a recorded span lies in no field any more.
func (a *analysis) isLost(s record.Span) bool {
	return !slices.ContainsFunc(a.draws, func(d *draw) bool { return d.id == s.Draw && d.field != nil })
}

// keepsItsText reports whether a field none of whose draws is renewed can stay as it is stored.
func (a *analysis) keepsItsText(f *field, p probes) bool {
	switch earlier := f.earlier; {
	case !earlier.stored():
		return false
	case earlier.locked:
		// A ciphertext cannot move to another key or another Secret.
		key := f.name.SecretKey()
		return a.hasSameInputs(f) && key != "" && key == earlier.name.SecretKey() && earlier.owner == f.owner.earlier
	case earlier.content != nil:
		return a.hasSameInputs(f)
	default:
		// No record says what it was made of. It is made again if it can be.
		return f.fitsLines(earlier.node) && (p.cannotRemake(f) || p.time.reaches(f))
	}
}

// originOfSupplied prefers a replay, which puts the supplied values into the text that the chart has now.
func (a *analysis) originOfSupplied(f *field, p probes) origin {
	fits := f.fitsLines(f.supplied)
	if !p.cannotRemake(f) && (f.complete || !fits) {
		return fromReplay
	}
	if !fits {
		a.findings.Add(a.cannotKeep(f.unstored(), "the text in the local-config Secret is not what the chart renders, and the generated part of it cannot be told"))
	}
	return fromSupplied
}

// blockerOf returns the stored field that has a value which f needs.
func (a *analysis) blockerOf(f *field, missing *probe) *earlierField {
	candidates := filter(a.draws, func(d *draw) bool { return missing.varied[d] })
	return append(a.drawsOf([]*field{f}, candidates), candidates...)[0].blocker
}

// reasonFor returns why a field is renewed, or "" if it has only gained a draw.
func (a *analysis) reasonFor(f *field) string {
	for _, s := range f.spans {
		if d := a.drawOf[s.call]; d.renewed != "" && d.state != supplied {
			return d.renewed
		}
	}
	if f.complete && !slices.ContainsFunc(f.spans, func(s span) bool { return a.drawOf[s.call].renewed != "" }) {
		return ""
	}
	return cmp.Or(f.gone(), a.reasonToRenew())
}

func (a *analysis) originOfTrigger(f *field, p probes) origin {
	stored := f.earlier.stored() && !f.earlier.edited
	checksum := isChecksum(a.standInOf(f), f.path)
	// A replay gives the true value of a checksum, unless that covers draws of its own.
	isRandom := func() bool { return !checksum || p.lost.reaches(f) }
	restarts := a.readsRenewedSecret(f) && isRandom()
	switch {
	case stored && !restarts && a.hasSameInputs(f) && !p.changed.reaches(f):
		return fromStored
	case stored && !restarts && f.earlier.content == nil && a.hasSameChart() && isRandom():
		return fromStored // no record says what it was made of, and it cannot be made again
	case checksum && (p.withheld.reaches(f) || stored && p.lost.reaches(f)):
		return fromDigest
	}
	return fromReplay
}

func (a *analysis) hasSameChart() bool {
	return a.Earlier.Record != nil && a.Earlier.Record.Chart.Digest == a.ChartDigest
}

// readsRenewedSecret reports whether the field is a pod annotation whose pods read a Secret that gets new values.
// A checksum of a Secret's template runs that template again, with draws of its own, and so would not notice.
func (a *analysis) readsRenewedSecret(f *field) bool {
	if !isPodAnnotation(a.standInOf(f), f.path) {
		return false
	}
	config := a.standIns.configOf(a.standInOf(f))
	return slices.ContainsFunc(a.fields, func(other *field) bool {
		isNew := other.renewed != "" || other.supplied != nil && !a.isStored(other, textOf(other.supplied))
		return isNew && slices.Contains(config, a.standInOf(other))
	})
}
