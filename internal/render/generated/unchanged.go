package generated

import (
	"cmp"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// renderUnchanged is the short way to what an analysis would give when every generated field keeps its
// stored text. It takes one render, or two if other fields differ from the stored ones or the chart reads the clock, and at most one slow digest.
func (r Request) renderUnchanged(c cluster, e *earlierOutput) (result Result, unchanged bool) {
	last := r.Earlier.Record
	if last == nil || slices.ContainsFunc(e.objects, func(o *earlierObject) bool { return !o.isIntact() || o.isSecret() && c.handWritten[c.id(o.id)] != nil }) {
		return Result{}, false
	}
	fixed, stable := r.renderRecorded(c, e, false)
	involvesSecrets := func(o *earlierObject) bool { return len(o.fields) > 0 || o.isSecret() && fixed.asks(c.id(o.id)) }
	switch {
	case !stable:
		return Result{}, false
	case len(fixed.calls) == 0 && !slices.ContainsFunc(e.objects, involvesSecrets):
		return Result{Output: fixed.Output}, true
	}
	fields, same := e.recordedFields(fixed.Objects, last)
	if !same || newStandInOutput(fixed.Objects, c).digestAll(e.salt, fields, fixed, last.Draws) != last.Inputs {
		return Result{}, false
	}
	result = Result{
		Output: fixed.Output, Generated: map[int]*record.Generated{}, Replaces: map[int]*object.Object{},
		Draws: last.Draws, Salt: last.Salt, Inputs: last.Inputs,
	}
	result.Objects = slices.Clone(fixed.Objects)
	stored, allStored := map[int][]*earlierField{}, true
	for i := range result.Objects {
		o := e.objects[i]
		for _, f := range o.fields {
			if f.node != nil {
				result.Objects[i] = result.Objects[i].WithField(f.name.Path(fixed.Objects[i].Root()), f.node)
			}
		}
		if len(o.fields) > 0 {
			result.Generated[i], result.Replaces[i], stored[i] = o.entry.Generated, o.item, o.fields
		}
		allStored = allStored && o.has(result.Objects[i])
	}
	// A field that is not as stored may have become a generated one, and hold a stand-in.
	// And what a chart leaves out at the clock's stand-in, which is in the past, it may render today.
	inDoubt := !allStored || disagree(fields, fixed.Objects) || slices.ContainsFunc(fixed.calls, call.isTime)
	if len(fixed.calls) > 0 && inDoubt && !r.generatesOnly(fields, fixed, c, e) {
		return Result{}, false
	}
	return r.annotate(result, stored), true
}

// isIntact reports whether all the object's generated fields are stored as the record describes them.
func (o *earlierObject) isIntact() bool {
	return o.entry != nil && !slices.ContainsFunc(o.fields, func(f *earlierField) bool {
		return o.item == nil || f.content == nil || f.edited || f.overwritten() || f.locked && f.name.SecretKey() == ""
	})
}

// renderRecorded renders one round, with the fixed stand-in of the draw that the record has for each call.
// It is stable if the next round would be the same.
func (r Request) renderRecorded(c cluster, e *earlierOutput, alternate bool) (result render, stable bool) {
	recorded := drawsByCall(r.Earlier.Record.Draws)
	once := &renderer{execute: r.Render, cluster: c, source: func(c call) (string, error) {
		d := recorded[c.String()]
		if c.lookedUp() {
			d = &e.draws[c.ordinal].Draw
		}
		if d == nil && alternate && !c.isShortShuffle() {
			return standIn(c.function, c.size, 0, c.String(), true), nil
		}
		if d == nil {
			return anonymousStandIn(c, alternate), nil
		}
		return standIn(d.Function, d.Size, d.ID, "", alternate), nil
	}}
	own := make(map[object.ID]answer, len(e.byID))
	for id, o := range e.byID {
		if o.item != nil {
			own[id] = func() *object.Object { return e.view(o, nil, once.value) }
		}
	}
	if !once.round(own) {
		return once.failed(), false
	}
	return once.result, len(once.missed(own)) == 0 && len(once.vanished(own)) == 0
}

// recordedFields finds the record's generated fields in the objects. It fails unless those are the
// record's objects, and each field that was one draw still is that draw.
func (e *earlierOutput) recordedFields(objects []*object.Object, last *record.Stored) (fields []describedField, same bool) {
	if len(objects) != len(last.Objects) {
		return nil, false
	}
	for i, o := range objects {
		earlier := e.objects[i]
		if o.Kind() != earlier.id.Kind || o.Name() != earlier.id.Name && !earlier.hasGeneratedName() {
			return nil, false
		}
		for _, f := range earlier.fields {
			path := f.name.Path(o.Root())
			if path == nil {
				return nil, false
			}
			if f.content.Whole() {
				s := f.content.Spans[0]
				d := e.draws[s.Draw]
				if o.Text(path...) != encodeBase64(encoding(s.Encoding).encode(standIn(d.Function, d.Size, d.ID, "", false)), f.content.Base64) {
					return nil, false
				}
			}
			fields = append(fields, describedField{i, path, *f.content})
		}
	}
	return fields, true
}

// has reports whether the stored object has every field of the rendered one. It
// leaves out a Secret's data, which may be encrypted and which the record's digest covers.
func (o *earlierObject) has(rendered *object.Object) bool {
	if o.item == nil {
		return false
	}
	root := rendered.Root()
	if rendered.IsSecret() {
		root = yamlnode.Delete(yamlnode.Delete(root, "data"), "stringData")
	}
	return includes(o.item.ProvidedSecret().Root(), root)
}

// includes reports whether all is part with fields and list items added.
func includes(all, part *yamlnode.Node) bool {
	switch {
	case yamlnode.IsNull(part):
		return true
	case yamlnode.IsMap(part) && yamlnode.IsMap(all):
		inAll := yamlnode.Lookup(all)
		for key, value := range yamlnode.Fields(part) {
			if !includes(inAll(key), value) {
				return false
			}
		}
		return true
	case yamlnode.IsList(part) && yamlnode.IsList(all):
		rest := part.Content
		for _, item := range all.Content {
			if len(rest) > 0 && includes(item, rest[0]) {
				rest = rest[1:]
			}
		}
		return len(rest) == 0
	}
	return yamlnode.Equal(all, part)
}

// disagree reports whether two fields of Secrets that have no spans are alike in the objects, and not as they are stored.
func disagree(fields []describedField, objects []*object.Object) bool {
	digests := map[string]string{}
	for _, f := range fields {
		if o := objects[f.object]; o.IsSecret() && len(f.content.Spans) == 0 {
			text := textOf(o.Get(f.path...))
			digests[text] = cmp.Or(digests[text], f.content.Digest)
			if digests[text] != f.content.Digest {
				return true
			}
		}
	}
	return false
}

// generatesOnly reports whether other stand-ins, one for each call, change the given fields alone, and keep apart those that differ.
func (r Request) generatesOnly(fields []describedField, fixed render, c cluster, e *earlierOutput) bool {
	alternate, _ := r.renderRecorded(c, e, true)
	objects, err := inOrderOf(fixed.Objects, alternate)
	if err != nil || disagree(fields, objects) {
		return false
	}
	known := make(map[fieldKey]bool, len(fields))
	for _, f := range fields {
		known[fieldKey{f.object, f.path.Pointer()}] = true
	}
	for i, o := range fixed.Objects {
		for _, path := range differences(o.Root(), objects[i].Root(), nil, nil) {
			if !known[fieldKey{i, path.Pointer()}] {
				return false
			}
		}
	}
	return true
}
