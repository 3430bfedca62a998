package generated

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// valuesIn returns the value of each of the field's spans in a real text, or "" where it cannot be told.
func (f *field) valuesIn(encoded string) []string {
	text, _ := decodeBase64(encoded, f.layers)
	values := make([]string, len(f.spans))
	for i, s := range f.align(text, unknownValue) {
		if value := s.encoding.decode(text[s.start:s.end]); canReturn(s.call, value) {
			values[i] = value
		}
	}
	return values
}

// canReturn reports whether templates could take value from the call. Any text will do for a password.
func canReturn(id callID, value string) bool {
	if id.function == "randInt" {
		_, err := strconv.Atoi(value)
		return err == nil
	}
	return !isPEM(id) || strings.Contains(value, "-----BEGIN ")
}

// readUnrecorded reads the draws that the record does not have from a stored field, by the text around them.
func (a *analysis) readUnrecorded(f *field) {
	earlier := f.earlier
	// Where the record is complete, a draw that cannot be found is a new one. Otherwise its value may be there unseen.
	isListed := slices.ContainsFunc(earlier.owner.fields, func(other *earlierField) bool { return other.name == earlier.name })
	mayBeNew := earlier.content != nil || earlier.owner.described() && !isListed
	wasSetByHand := mayBeNew && !isListed
	values := f.valuesIn(textOf(earlier.node))
	if wasSetByHand && !earlier.locked && !f.fitsLines(earlier.node) && cmp.Or(values...) == "" {
		f.earlier = nil // it was not generated, and its text is another now
		return
	}
	for i, value := range values {
		d := a.drawOf[f.spans[i].call]
		switch {
		case d.state == kept && value != "" && !isSpellingOf(value, d.value) && !isSpellingOf(d.value, value):
			if f.isSecretData() && !mayBeNew {
				a.findings.Add(a.cannotKeep(earlier, "the chart gives it the value of another field, which is stored with a different one"))
			}
		case d.earlier != nil || d.state == supplied:
		case value != "" && (d.state != kept || d.value != value && isSpellingOf(d.value, value)):
			d.encrypted = earlier.owner.encrypted() && (d.state != kept || d.encrypted)
			d.state, d.value, d.readFrom, d.chosen = kept, value, f, wasSetByHand
			a.mask(d.function, value)
		case d.state == unlocated && (earlier.locked || !mayBeNew):
			d.state, d.blocker = ifElse(earlier.locked, locked, unreadable), earlier
		}
	}
}

// isSpellingOf reports whether text is the value, as it is, escaped or in one case.
func isSpellingOf(text, value string) bool {
	return slices.ContainsFunc(append(verbatim.spellings(), inLowerCase, inUpperCase), func(e encoding) bool { return e.encode(value) == text })
}

// unescapeValues corrects the values that were read from a text in which the chart escapes them, which
// only shows when a replay escapes them once more. It reports whether it corrected any.
func (a *analysis) unescapeValues(replayed []*object.Object) (corrected bool) {
	for _, d := range a.draws {
		f := d.readFrom
		if f == nil {
			continue
		}
		text := f.textIn(replayed[f.owner.index].Get(f.path...))
		for i, s := range f.align(text, a.valueOf) {
			if d.readFrom == nil || a.drawOf[s.call] != d || s.end == 0 || s.encoding == f.spans[i].encoding {
				continue
			}
			if value := cmp.Or(s.encoding.decode(d.value), jsonEscaped.decode(d.value)); value != "" {
				d.value, d.readFrom, corrected = value, nil, true
				a.mask(d.function, value)
			}
		}
	}
	return corrected
}

// readSupplied reads draws from the value that a local-config Secret gives a field.
func (a *analysis) readSupplied(f *field) {
	same := a.isStored(f, textOf(f.supplied))
	for i, value := range f.valuesIn(textOf(f.supplied)) {
		d := a.drawOf[f.spans[i].call]
		if value == "" {
			d.state, d.blocker = unreadable, f.unstored()
			continue
		}
		if d.state == kept && isSpellingOf(value, d.value) && same {
			d.state = supplied
			continue
		}
		if d.state != unlocated && d.value != value && (d.value != "" || !same) {
			d.renewed, d.encrypted = "a local-config Secret supplies "+f.owner.first.String(), false
		}
		d.state, d.value, d.readFrom = supplied, value, f
		a.mask(d.function, value)
	}
}

// isStored reports whether text is, as far as can be told, what the field's stored object has.
func (a *analysis) isStored(f *field, text string) bool {
	switch earlier := f.earlier; {
	case !earlier.stored():
		return false
	case earlier.node != nil:
		return textOf(earlier.node) == text
	default:
		return earlier.content == nil || earlier.content.Digest == "" || hasDigest(a.earlier.salt, text, earlier.content.Digest)
	}
}

// unstored stands for the field in a message about a supplied value, which is in no file of ours.
func (f *field) unstored() *earlierField {
	return &earlierField{name: f.name, owner: &earlierObject{id: f.owner.first.ID()}}
}
