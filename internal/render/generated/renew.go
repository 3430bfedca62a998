package generated

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

// renew gives a draw a new value. It reports false if the draw is new already, or is supplied.
func (a *analysis) renew(d *draw, reason string) bool {
	if d == nil || d.state == fresh || d.state == supplied {
		return false
	}
	d.state, d.value, d.encrypted, d.renewed = fresh, "", false, reason
	return true
}

// digestDrawInputs sets the record's Inputs of each hash and certificate.
func (a *analysis) digestDrawInputs() {
	hashes := filter(a.draws, func(d *draw) bool { return d.isHash() && d.id != 0 && !d.lookedUp() })
	for i, digest := range parallel.Map(hashes, func(d *draw) string { return slowDigest(a.earlier.salt, d.inputs) }) {
		hashes[i].inputsDigest = digest
	}
	for _, d := range a.draws {
		switch {
		case d.lookedUp():
			d.inputsDigest = d.earlier.Inputs
		case d.isCertificate():
			a.digestCertificateInputs(d)
		}
	}
}

// digestCertificateInputs covers the arguments of the CA too, which may lie in no field and so have no draw on record.
func (a *analysis) digestCertificateInputs(d *draw) string {
	if d.lookedUp() {
		return d.earlier.Inputs
	}
	if d.inputsDigest == "" {
		key, issuer := d.key, d.issuer
		if d.keyDraw != nil {
			key = ""
		}
		if d.issuerDraw != nil {
			issuer = a.digestCertificateInputs(d.issuerDraw)
		}
		d.inputsDigest = lightDigest(a.earlier.salt, fmt.Sprintf("%s %q %q", d.inputs, key, issuer))
	}
	return d.inputsDigest
}

// renewChangedInputs renews the hashes and certificates that were made from other arguments.
func (a *analysis) renewChangedInputs() {
	a.digestDrawInputs()
	for _, d := range a.draws {
		if d.field != nil && (d.isHash() || d.isCertificate()) && !d.madeFromPresentInputs() {
			a.renew(d, fmt.Sprintf("the arguments of the %s in %s changed", ifElse(d.isHash(), "hash", "certificate"), a.describe(d.field)))
		}
	}
}

// renewRestoredCertificates renews a certificate whose file is back, as from Git, after mutations deleted it and replaced the last copy of its CA.
func (a *analysis) renewRestoredCertificates() {
	for _, d := range a.draws {
		ca := d.issuerDraw
		isStored := d.state == kept || d.state == locked
		if isStored && d.field != nil && ca != nil && ca.state == dropped && slices.ContainsFunc(ca.earlier.fields, (*earlierField).overwritten) {
			a.renew(d, a.nameOf(d.field.owner)+" is no longer deleted, and its CA is in no file")
		}
	}
}

func (d *draw) madeFromPresentInputs() bool {
	if d.earlier == nil {
		return d.state != kept || d.derived || d.madeFromInputs == nil || d.madeFromInputs(d.value)
	}
	sameDraw := func(was int, is *draw) bool {
		return was == 0 || is == nil || is.earlier == nil || is.earlier.ID == was
	}
	return d.earlier.Inputs == d.inputsDigest && sameDraw(d.earlier.Issuer, d.issuerDraw) && sameDraw(d.earlier.Key, d.keyDraw)
}

func (d *draw) isNew() bool { return d != nil && (d.state == fresh || d.renewed != "") }

// renewWhatMustMatch spreads renewals to the draws that are made from a renewed one,
// and to the CA of a new certificate if its key was not stored. It reports whether it renewed any.
func (a *analysis) renewWhatMustMatch() (renewed bool) {
	renew := func(d, because *draw) {
		reason := because.renewed
		if reason == "" && d != nil && d.id != 0 {
			reason = "they must match a new certificate or key"
		}
		renewed = a.renew(d, reason) || renewed
	}
	for _, d := range a.draws {
		if !d.isCertificate() {
			continue
		}
		for _, part := range []*draw{d.keyDraw, d.issuerDraw} {
			if d.id != 0 && part.isNew() {
				renew(d, part)
			}
		}
		if d.state != fresh {
			continue
		}
		if key := d.keyDraw; key != nil && (key.function == certificateKey || key.state == unlocated || key.state == dropped) {
			renew(key, d)
		}
		if ca := d.issuerDraw; ca != nil && !ca.canSign() {
			renew(ca, d)
		}
	}
	if slices.ContainsFunc(a.draws, func(d *draw) bool { return d.derived && d.id != 0 && d.state != fresh }) {
		changed := a.probe((*draw).isNew)
		changed.throughKept = true
		if len(changed.varied) > 0 {
			changed.render()
		}
		for _, d := range changed.reached {
			renewed = d.id != 0 && a.renew(d, a.reasonToRenew()) || renewed
		}
	}
	return renewed
}

// canSign reports whether a CA's certificate and key are both stored, or given as values.
func (d *draw) canSign() bool {
	isStored := func(part *draw) bool {
		return part.state != unlocated && part.state != dropped && part.state != unreadable
	}
	return isStored(d) && (d.keyDraw == nil || isStored(d.keyDraw))
}

// reasonToRenew is for a value that is made from a renewed draw, where it is not known which. It returns the first one's reason.
func (a *analysis) reasonToRenew() string {
	for _, d := range a.draws {
		if d.renewed != "" {
			return d.renewed
		}
	}
	return "they are made from a new value"
}

// checkCertificates fails if a certificate could not be made, or would not match a supplied one.
func (a *analysis) checkCertificates() {
	for _, d := range a.draws {
		parts := []*draw{d.keyDraw, d.issuerDraw}
		switch {
		case !d.isCertificate():
		case d.state == supplied:
			for _, part := range parts {
				if part != nil && part.field != nil && !d.suppliedFits(part) {
					a.findings.Add(finding.Errorf("%s must match the certificate that a local-config Secret supplies for %s, and is not supplied itself; %s",
						a.describe(part.field), a.describe(d.field), "supply it too, or supply neither"))
				}
			}
		case d.state == fresh:
			if d.issuerDraw != nil {
				parts = append(parts, d.issuerDraw.keyDraw)
			}
			for _, part := range parts {
				if part != nil && (part.state == locked || part.state == unreadable) {
					a.findings.Add(a.cannotKeep(part.blocker, "a new certificate must be made with it"))
				}
			}
		}
	}
}

// suppliedFits reports whether a supplied certificate goes with part, which is its key or its CA.
func (d *draw) suppliedFits(part *draw) bool {
	switch {
	case part.state == fresh:
		return false
	case part.state == supplied || d.renewed == "": // both are live, or both as they were stored
		return true
	case part == d.keyDraw:
		return isKeyOf(d.value, part.value)
	}
	return isSignedBy(d.value, part.value)
}

// checkLookedUp returns errStartAgain if a lookup returned a draw that is renewed, since only a call can make the new value.
func (a *analysis) checkLookedUp() (err error) {
	for id, d := range a.drawOf {
		if id.lookedUp() && d.state == fresh {
			a.earlier.renew(a.earlier.draws[id.ordinal], cmp.Or(d.renewed, a.reasonToRenew()))
			err = errStartAgain
		}
	}
	return err
}
