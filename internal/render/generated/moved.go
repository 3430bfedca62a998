package generated

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// matchMovedKeys follows a Secret's value to another key or another Secret. It fails if several could be meant.
func (a *analysis) matchMovedKeys() {
	matched := map[*earlierField]bool{}
	var present []*field
	for _, f := range a.fields {
		matched[f.earlier] = true
		if f.earlier == nil && f.supplied == nil && f.isSecretData() {
			present = append(present, f)
		}
	}
	var earlier []*earlierField
	successors := make(map[*earlierObject]*renderedObject, len(a.objects))
	for _, o := range a.objects {
		successors[o.earlier] = o
	}
	for _, o := range a.earlier.objects {
		for _, f := range o.storedKeys() {
			if !matched[f] && !successors[o].hasKey(f.name.SecretKey()) {
				earlier = append(earlier, f)
			}
		}
	}
	pairs := newPairing(len(earlier), len(present))
	was := make([]secretKey, len(earlier))
	for i, f := range earlier {
		was[i] = a.secretKeyOf(f.owner, f.owner.source, f.name, a.earlier.patternOf(f))
	}
	is := make([]secretKey, len(present))
	for i, f := range present {
		is[i] = a.secretKeyOf(f.owner.earlier, f.owner.first.Source(), f.name, f.pattern)
	}
	for _, by := range []func(secretKey) string{secretKey.byTemplateAndName, secretKey.bySecret, secretKey.byName} {
		pairs.unique(keysOf(was, by), keysOf(is, by))
	}
	for i, match := range pairs.earlierOf {
		if match >= 0 {
			present[i].earlier = earlier[match]
		}
	}
	for _, by := range []func(secretKey) string{secretKey.byTemplate, secretKey.byName} {
		left, arrived := pairs.unmatched(keysOf(was, by), keysOf(is, by))
		for key, indexes := range arrived {
			for _, i := range left[key] {
				a.findings.Add(movedError(earlier[i], present[indexes[0]]))
			}
		}
	}
}

// secretKey is what a generated key of a Secret can be recognised by after it has moved.
type secretKey struct {
	secret *earlierObject
	// kinds lists the kinds of its draws, as in "text certificate".
	template, name, kinds string
}

func (a *analysis) secretKeyOf(secret *earlierObject, template string, name record.Field, p pattern) secretKey {
	key := secretKey{secret: secret, template: template, name: name.SecretKey()}
	if len(a.earlier.draws) > 0 { // a record without draws does not tell the earlier kinds
		key.kinds = strings.Join(keysOf(p.spans, func(s span) string { return kindOf(s.call.function) }), " ")
	}
	return key
}

func (k secretKey) byName() string            { return k.name + " " + k.kinds }
func (k secretKey) byTemplate() string        { return k.template + " " + k.kinds }
func (k secretKey) byTemplateAndName() string { return k.template + " " + k.byName() }
func (k secretKey) bySecret() string {
	return keyIf(k.secret != nil, fmt.Sprintf("%p", k.secret), k.kinds)
}

// storedKeys returns the fields of a stored Secret that are generated, or with no record may be.
func (o *earlierObject) storedKeys() []*earlierField {
	if !o.isSecret() || o.item == nil {
		return nil
	}
	if o.entry == nil {
		var fields []*earlierField
		for _, key := range o.keys() {
			fields = append(fields, o.field(dataField(key)))
		}
		return fields
	}
	return filter(o.fields, func(f *earlierField) bool { return isSecretData(f.name) && f.stored() })
}

// hasKey reports whether a Secret has the key, generated or not.
func (o *renderedObject) hasKey(key string) bool {
	return o != nil && (o.first.Get("data", key) != nil || o.first.Get("stringData", key) != nil)
}

func movedError(old *earlierField, next *field) finding.Finding {
	return finding.Errorf("%s: the chart no longer generates %s and now generates %s of %s, which may be the same value under another name; "+
		"to keep it, supply it in a local-config Secret named %s; to accept a new one, delete %s",
		old.owner.id, old.name, next.name, next.owner.first, next.owner.first.Name(), fileOf(old.owner.item)).At(old.owner.item)
}

// checkMovedIntoSecrets fails if a password leaves another kind of object, such as a container's env, just as
// a Secret gains one from the same function and of the same length. Nothing tells whether they are the same.
func (a *analysis) checkMovedIntoSecrets() {
	remaining := map[*earlierDraw]bool{}
	for _, d := range a.draws {
		remaining[d.earlier] = true
	}
	for _, id := range slices.Sorted(maps.Keys(a.earlier.draws)) {
		gone := a.earlier.draws[id]
		old := gone.fieldOutsideSecrets()
		if remaining[gone] || old == nil || len(gone.Size) > 0 && gone.Size[0] < distinctive {
			continue
		}
		for _, d := range a.draws {
			isNewInSecret := d.state == fresh && d.earlier == nil && d.field != nil && d.field.isSecretData()
			if isNewInSecret && d.function == gone.Function && slices.Equal(d.size, gone.Size) {
				a.findings.Add(movedError(old, d.field))
			}
		}
	}
}

// fieldOutsideSecrets returns a stored field that has the draw, unless a Secret has it too.
// Names and annotations do not count, since they hold no passwords.
func (d *earlierDraw) fieldOutsideSecrets() *earlierField {
	var found *earlierField
	for _, f := range d.fields {
		if f.owner.isSecret() {
			return nil
		}
		if f.stored() && !strings.Contains(string(f.name), "/metadata/") {
			found = f
		}
	}
	return found
}
