package generated

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// realValue returns a draw's true value, making it if it is new. One that no field needs gets a throwaway.
func (a *analysis) realValue(c call) (value string, err error) {
	d := a.drawOf[c.callID]
	switch {
	case d == nil:
		// Only some values lead to this call. Every replay must give it the same result.
		d = &draw{call: c}
		a.drawOf[c.callID] = d
		d.value, err = a.generate(c)
	case d.value != "":
	case d.state == fresh, d.state == unlocated && !c.isSlow():
		d.value, err = a.generate(c)
	case d.state == dropped || a.signsDropped(d):
		// The object is deleted again unless the user has just removed the mutation, so it needs a real value.
		// Without the CA's key there is none, and finalNode marks the object as one that must stay deleted.
		d.value, err = a.generate(c)
		if err != nil {
			d.value, err = throwaway(c), nil
		}
	default:
		return throwaway(c), nil
	}
	return d.value, err
}

// signsDropped reports whether a draw that lies in no field is the key or the CA of a certificate in a deleted object.
func (a *analysis) signsDropped(d *draw) bool {
	return isUnlocated(d) && slices.ContainsFunc(a.draws, func(other *draw) bool {
		return (other.keyDraw == d || other.issuerDraw == d) && (other.state == dropped || a.signsDropped(other))
	})
}

// replay renders with the real values, if any field needs that.
func (a *analysis) replay() ([]*object.Object, error) {
	if !slices.ContainsFunc(a.fields, func(f *field) bool { return f.origin == fromReplay }) {
		return nil, nil
	}
	objects, err := a.renderReal()
	corrected := objects != nil && a.unescapeValues(objects)
	if corrected {
		objects, err = a.renderReal()
	}
	if objects == nil {
		return nil, err
	}
	for i, o := range a.objects {
		for _, path := range differences(a.standIns.objects[i].Root(), objects[i].Root(), nil, nil) {
			if found := (fieldKey{i, path.Pointer()}); !o.covers(path) && !a.earlier.conditional[found] {
				a.earlier.conditional[found], err = true, errStartAgain
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return objects, a.checkConditionalFields(objects)
}

// checkConditionalFields fails if a field that only real values show to be generated is made from a throwaway.
// Stand-ins cannot tell what such a field is made from, so it replays once more, which gives other throwaways.
func (a *analysis) checkConditionalFields(replayed []*object.Object) error {
	fields := filter(a.fields, func(f *field) bool { return f.conditional && f.origin == fromReplay && !f.deleted() })
	if len(fields) == 0 {
		return nil
	}
	again, err := a.renderReal()
	for _, f := range fields {
		if again != nil && !yamlnode.Equal(again[f.owner.index].Get(f.path...), replayed[f.owner.index].Get(f.path...)) {
			a.findings.Add(a.notReplayedError(f))
		}
	}
	return err
}

func (a *analysis) notReplayedError(f *field) finding.Finding {
	return finding.Errorf("%s: the chart does not give it the same generated values when it is given real ones, so they cannot be kept; %s", a.describe(f), record.WaysOut)
}

// renderReal returns no objects if the render fails.
func (a *analysis) renderReal() ([]*object.Object, error) {
	actual := a.render(a.realValue)
	if actual.Findings.Failed() {
		a.findings.Add(actual.Findings...)
		return nil, nil
	}
	return inOrderOf(a.first.Objects, actual)
}

// assemble puts the final text into every generated field.
func (a *analysis) assemble() (Result, error) {
	a.checkKept()
	a.checkMovedIntoSecrets()
	if a.findings.Failed() {
		return failure(a.findings...), nil
	}
	replayed, err := a.replay()
	if err != nil || a.findings.Failed() {
		return failure(a.findings...), err
	}
	result := Result{Output: a.fixed.Output, Generated: map[int]*record.Generated{}, Replaces: map[int]*object.Object{}}
	result.Objects = slices.Clone(a.standIns.objects)
	for _, f := range a.fields {
		if node := a.finalNode(f, replayed); node != nil {
			result.Objects[f.owner.index] = result.Objects[f.owner.index].WithField(f.path, node)
		}
	}
	a.fillRecord(&result)
	a.warnOfRenewals()
	a.warnOfLosses(result)
	stored := map[int][]*earlierField{}
	for _, o := range a.objects {
		if o.earlier != nil && o.earlier.item != nil {
			result.Replaces[o.index] = o.earlier.item
		}
		for _, f := range o.fields {
			if f.origin == fromStored {
				stored[o.index] = append(stored[o.index], f.earlier)
			}
		}
	}
	result.Findings = slices.Concat(result.Findings, a.findings)
	return a.annotate(result, stored), nil
}

// finalNode returns a field's value, or nil for one that stays in its ciphertext.
func (a *analysis) finalNode(f *field, replayed []*object.Object) *yamlnode.Node {
	switch f.origin {
	case fromStored:
		return f.earlier.node
	case fromSupplied:
		return f.supplied
	case fromDigest:
		return a.substituteChecksum(f)
	}
	node := replayed[f.owner.index].Get(f.path...)
	if !a.hasItsDraws(f, node) {
		if f.deleted() {
			f.owner.orphaned = true
		} else {
			a.findings.Add(a.notReplayedError(f))
		}
	}
	return node
}

// hasItsDraws is the last guard of a replayed field: it has each value that was to be kept, and no throwaway key.
func (a *analysis) hasItsDraws(f *field, node *yamlnode.Node) bool {
	text := f.textIn(node)
	if node == nil || holdsStandInPEM(text) {
		return false
	}
	for i, s := range f.align(text, a.valueOf) {
		d := a.drawOf[s.call]
		found := s.encoding.decode(text[s.start:s.end])
		if holdsStandInPEM(found) {
			return false
		}
		if (d.state == kept || d.state == supplied) && f.complete && f.spans[i].encoding.encode(found) != f.spans[i].encoding.encode(d.value) {
			return false
		}
	}
	return true
}

func (a *analysis) valueOf(id callID) string { return a.drawOf[id].value }

// substituteChecksum returns digits that change with the field's inputs and differ from the stored ones.
// They come from the slow digest, so they are no help in guessing a password.
func (a *analysis) substituteChecksum(f *field) *yamlnode.Node {
	seed := f.inputs
	if f.earlier != nil {
		seed += textOf(f.earlier.node)
	}
	sum, length := sha256.Sum256([]byte(seed)), len(a.standInOf(f).Text(f.path...))
	return yamlnode.String(strings.Repeat(hex.EncodeToString(sum[:]), length/len(sum)+1)[:length])
}
