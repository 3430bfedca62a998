package generated

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// fillRecord sets what the record stores of the result's objects.
func (a *analysis) fillRecord(result *Result) {
	contents := parallel.Map(a.fields, func(f *field) record.Content { return a.contentOf(f, result.Objects[f.owner.index].Get(f.path...)) })
	var described []describedField
	for i, f := range a.fields {
		generated := result.Generated[f.owner.index]
		if generated == nil {
			generated = &record.Generated{Contents: map[record.Field]record.Content{}, OrphanedBy: keyIf(f.owner.orphaned, f.owner.deletedBy())}
			result.Generated[f.owner.index] = generated
		}
		name := record.FieldAt(result.Objects[f.owner.index].Root(), f.path)
		generated.Fields, generated.Contents[name] = append(generated.Fields, name), contents[i]
		described = append(described, describedField{f.owner.index, f.path, contents[i]})
	}
	result.Draws = a.recordedDraws()
	looksUpSecret := slices.ContainsFunc(a.fixed.Objects, func(o *object.Object) bool { return o.IsSecret() && a.fixed.asks(a.cluster.id(o.ID())) })
	if a.remembers() && (len(a.draws) > 0 || looksUpSecret) {
		result.Inputs = a.standIns.digestAll(a.earlier.salt, described, a.fixed, result.Draws)
	}
	if result.Inputs != "" || len(a.fields) > 0 {
		result.Salt = a.earlier.salt
	}
}

func (r render) asks(id object.ID) bool {
	for q := range r.asked {
		if q.selects(id) {
			return true
		}
	}
	return false
}

// contentOf describes a field whose final value is node.
func (a *analysis) contentOf(f *field, node *yamlnode.Node) record.Content {
	if f.origin == fromStored && f.earlier.content != nil {
		return *f.earlier.content
	}
	content := record.Content{Base64: f.layers, Inputs: f.inputs, Conditional: f.conditional}
	text := f.textIn(node)
	bits := 0.0
	for i, s := range f.align(text, a.valueOf) {
		d := a.drawOf[s.call]
		recorded := record.Span{Draw: d.id, Encoding: string(cmp.Or(s.encoding, f.spans[i].encoding))}
		if !f.whole() {
			recorded.Offset, recorded.Length = s.start, s.end-s.start
		}
		content.Spans, bits = append(content.Spans, recorded), max(bits, d.bitsOfChance())
		if cert := parseCertificate(d.value); cert != nil {
			expires := cert.NotAfter.UTC().Format(time.RFC3339)
			content.Expires = min(cmp.Or(content.Expires, expires), expires)
		}
	}
	const unguessable = 56
	switch {
	case !a.remembers():
	case !f.isSecretData() || bits >= unguessable:
		content.Digest = lightDigest(a.earlier.salt, textOf(node))
	case !f.whole() || a.drawOf[f.spans[0].call].mayBeChosen() && len(text) >= distinctive:
		content.Digest = slowDigest(a.earlier.salt, textOf(node))
	}
	return content
}

// bitsOfChance is a lower bound on how hard the value is to guess.
func (d *draw) bitsOfChance() float64 {
	perCharacter := map[string]float64{"randAlphaNum": math.Log2(62), "randAlpha": math.Log2(52), "randAscii": math.Log2(95), "randNumeric": math.Log2(10), "randBytes": 8}
	switch {
	case d.isSlow():
		return math.Inf(1)
	case d.mayBeChosen():
		return 0
	case d.function == "uuidv4", d.function == "encryptAES":
		return math.Inf(1)
	}
	return perCharacter[d.function] * float64(d.size[0])
}

// mayBeChosen reports whether the value may be a person's choice, and not the function's.
func (d *draw) mayBeChosen() bool {
	return d.state != fresh && (d.state != kept || d.chosen || len(d.size) == 0 || len(d.value) != d.size[0])
}

// recordedDraws returns the draws that lie in a field, by ID.
func (a *analysis) recordedDraws() []record.Draw {
	calls := map[*draw][]string{}
	for _, c := range a.fixed.calls {
		if c.round == a.fixed.round {
			calls[a.drawOf[c.callID]] = append(calls[a.drawOf[c.callID]], c.String())
		}
	}
	idOf := func(d *draw, earlier int) int {
		if d == nil || d.field == nil {
			return earlier
		}
		return d.id
	}
	var draws []record.Draw
	for _, d := range a.draws {
		if d.field == nil {
			continue
		}
		var earlier record.Draw
		if d.lookedUp() {
			earlier = d.earlier.Draw
		}
		draws = append(draws, record.Draw{
			ID: d.id, Function: d.function, Size: d.size, Calls: calls[d], Inputs: d.inputsDigest,
			Key: idOf(d.keyDraw, earlier.Key), Issuer: idOf(d.issuerDraw, earlier.Issuer),
		})
	}
	slices.SortFunc(draws, func(x, y record.Draw) int { return x.ID - y.ID })
	return draws
}

// describedField is a generated field with what the record says of it.
type describedField struct {
	object  int
	path    yamlnode.Path
	content record.Content
}

// digestAll returns the record's Inputs, or "" if all that is generated or secret is whole draws.
func (s standInOutput) digestAll(salt string, fields []describedField, r render, draws []record.Draw) string {
	var parts []string
	isGenerated := map[fieldKey]bool{}
	for _, f := range fields {
		o := s.objects[f.object]
		isGenerated[fieldKey{f.object, f.path.Pointer()}] = true
		if !f.content.Whole() {
			parts = append(parts, fmt.Sprintf("%s %q %q", o, f.path, s.inputsOf(o, f.path, len(f.content.Spans) > 0)))
		}
	}
	for i, o := range s.objects {
		for _, section := range []string{"data", "stringData"} {
			for key, value := range yamlnode.Fields(o.Get(section)) {
				if path := (yamlnode.Path{section, key}); o.IsSecret() && !isGenerated[fieldKey{i, path.Pointer()}] {
					parts = append(parts, fmt.Sprintf("%s %q %q", o, path, textOf(value)))
				}
			}
		}
	}
	recorded := drawsByCall(draws)
	for _, c := range r.calls {
		if c.round == r.round && recorded[c.String()] != nil && (c.isHash() || c.isCertificate()) {
			parts = append(parts, fmt.Sprintf("%s %q %q %q", c, c.inputs, c.key, c.issuer))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	slices.Sort(parts)
	return slowDigest(salt, strings.Join(parts, "\n"))
}

func drawsByCall(draws []record.Draw) map[string]*record.Draw {
	byCall := make(map[string]*record.Draw, len(draws))
	for i, d := range draws {
		for _, name := range d.Calls {
			byCall[name] = &draws[i]
		}
	}
	return byCall
}
