package generated

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// earlierOutput is the last render's record together with what is stored of its objects.
type earlierOutput struct {
	salt string
	// objects is in the record's order, followed by those that it does not list.
	objects []*earlierObject
	byID    map[object.ID]*earlierObject
	draws   map[int]*earlierDraw
	lastID  int
	// conditional has the fields that a real render showed to be generated, though stand-ins did not.
	conditional map[fieldKey]bool
	// completesSecrets gives lookups the keys that a stored Secret lacks and a fresh one has. It is for
	// the charts that fail on a missing key, as when a feature that needs another password is turned on.
	completesSecrets bool
}

// fieldKey is an index into the rendered objects, and a JSON pointer into that object.
type fieldKey struct {
	object int
	path   string
}

// earlierObject is an object of the last render, or a local-config Secret that supplies the values of a new one.
type earlierObject struct {
	// id is the one that the chart gave it.
	id     object.ID
	source string
	// entry is nil if the record does not list it, and item if it is not stored.
	entry *record.Entry
	item  *object.Object
	// plain is item decrypted, or nil if no key opens it. For a Secret, data is its entries, with "" for those that cannot be read.
	plain *object.Object
	data  map[string]string
	// deletedBy names the Mutate config that deleted it and will again.
	deletedBy string
	// gone is the reason to renew its values, if there is one.
	gone   string
	fields []*earlierField
	// supplied is the data of the local-config Secret with its identity.
	supplied map[string]string
	// literal has the keys that turned out not to be generated, so that lookups get them as they are.
	literal map[string]bool
}

// earlierField is a field of an earlierObject.
type earlierField struct {
	owner *earlierObject
	name  record.Field
	// content is nil if the record does not say what the field is made of.
	content *record.Content
	// node is nil if the field is not stored, or is locked.
	node *yamlnode.Node
	// locked says that it is encrypted and no key opens it.
	locked bool
	// edited says that it is not as the chart gave it.
	edited bool
}

// earlierDraw is a draw of the record.
type earlierDraw struct {
	record.Draw
	fields []*earlierField
	// value is "" if no field gives it back.
	value string
	// renewed is the reason why it gets a new value, if it does.
	renewed string
}

func readEarlier(r Request, c cluster) (*earlierOutput, finding.List) {
	e := &earlierOutput{byID: map[object.ID]*earlierObject{}, draws: map[int]*earlierDraw{}, conditional: map[fieldKey]bool{}}
	stored := make(map[string]*object.Object, len(r.Earlier.Objects))
	for _, item := range r.Earlier.Objects {
		stored[item.Annotation(object.OriginAnnotation)] = item
	}
	if last := r.Earlier.Record; last != nil {
		e.salt = last.Salt
		for _, d := range last.Draws {
			e.draws[d.ID], e.lastID = &earlierDraw{Draw: d}, max(e.lastID, d.ID)
		}
		for i, entry := range last.Objects {
			e.objects = append(e.objects, recordedObject(&last.Objects[i], stored[entry.Origin], r.StillRuns))
			delete(stored, entry.Origin)
		}
	}
	for _, item := range r.Earlier.Objects {
		if origin := item.Annotation(object.OriginAnnotation); stored[origin] == item {
			id := item.ProvidedSecret().ID()
			id.Name = origin[strings.LastIndexByte(origin, '/')+1:]
			e.objects = append(e.objects, &earlierObject{id: id, source: item.Source(), item: item})
		}
	}
	e.salt = cmp.Or(e.salt, rand.Text())
	var findings finding.List
	for _, o := range e.objects {
		e.byID[c.id(o.id)] = o
		err := o.open(r)
		if err != nil {
			findings.Add(finding.Errorf("%s: %v", o.item, err).At(o.item))
		}
		e.readFields(o)
	}
	for _, d := range e.draws {
		r.mask(d.Function, d.value)
	}
	return e, findings
}

func recordedObject(entry *record.Entry, item *object.Object, stillRuns func(string) bool) *earlierObject {
	o := &earlierObject{id: entry.ID, source: entry.Source, entry: entry, item: item}
	switch {
	case item == nil && entry.DeletedBy == "":
		o.gone = fmt.Sprintf("the file of %s is gone", entry.ID)
	case item == nil && stillRuns(entry.DeletedBy):
		o.deletedBy = entry.DeletedBy
	case item == nil, entry.Generated != nil && entry.Generated.OrphanedBy != "":
		o.item, o.gone = nil, fmt.Sprintf("%s is no longer deleted", entry.ID)
	}
	return o
}

func (o *earlierObject) isSecret() bool  { return o.id.Group == "" && o.id.Kind == "Secret" }
func (o *earlierObject) encrypted() bool { return o.item != nil && o.item.IsEncrypted() }

func (e *earlierOutput) anyLocked() bool {
	return slices.ContainsFunc(e.objects, func(o *earlierObject) bool { return o.item != nil && o.plain == nil })
}

// described reports whether the record says what each of its generated fields is made of.
func (o *earlierObject) described() bool {
	return o.entry != nil && (o.entry.Generated == nil || o.entry.Generated.Contents != nil)
}

func (o *earlierObject) open(r Request) (err error) {
	o.plain = o.item
	if o.encrypted() {
		o.plain, err = r.Decrypt(o.item)
	}
	switch {
	case o.item == nil || !o.isSecret():
	case o.plain != nil:
		o.data = o.plain.Data()
	default:
		o.data = o.item.Ciphertexts()
		for key := range o.data {
			o.data[key] = ""
		}
	}
	return err
}

// isSecretData reports whether a field of a Secret is its data, or a part of that.
func isSecretData(name record.Field) bool {
	return strings.HasPrefix(string(name), "/data") || strings.HasPrefix(string(name), "/stringData")
}

// field returns what is stored under a name.
func (o *earlierObject) field(name record.Field) *earlierField {
	f := &earlierField{owner: o, name: name}
	key := name.SecretKey()
	text, hasKey := o.data[key]
	switch {
	case name == record.NameField && o.gone == "":
		f.node = yamlnode.String(o.id.Name) // a mutation may have renamed or deleted the object
	case o.item == nil:
	case !o.isSecret() || !isSecretData(name):
		f.node = name.In(o.item.ProvidedSecret().Root())
	case o.plain == nil:
		f.locked = hasKey || key == ""
	case key == "" || !o.encrypted() && name.In(o.plain.Root()) != nil:
		f.node = name.In(o.plain.Root())
	case hasKey:
		f.node = secretNode(name, text)
	}
	return f
}

// secretNode returns a Secret's value as it is written in the named field.
func secretNode(name record.Field, text string) *yamlnode.Node {
	if strings.HasPrefix(string(name), "/data/") {
		text = inBase64.encode(text)
	}
	return yamlnode.String(text)
}

func (f *earlierField) stored() bool { return f != nil && (f.node != nil || f.locked) }

// overwritten reports whether a mutation replaced or removed the field, as it may with a certificate whose key it deletes.
func (f *earlierField) overwritten() bool { return f.content != nil && f.content.Overwritten }

// readFields reads the object's generated fields, and their draws.
func (e *earlierOutput) readFields(o *earlierObject) {
	if o.entry == nil || o.entry.Generated == nil {
		return
	}
	for _, name := range o.entry.Generated.Fields {
		f := o.field(name)
		o.fields = append(o.fields, f)
		f.edited = o.item != nil && !f.stored()
		content, described := o.entry.Generated.Contents[name]
		if !described || slices.ContainsFunc(content.Spans, func(s record.Span) bool { return e.draws[s.Draw] == nil }) {
			continue
		}
		f.content = &content
		if content.Overwritten {
			f.node, f.locked, f.edited = nil, false, false
		}
		if f.node != nil && content.Digest != "" {
			f.edited = !hasDigest(e.salt, textOf(f.node), content.Digest)
		}
		e.readDraws(f)
	}
}

func (e *earlierOutput) readDraws(f *earlierField) {
	p := e.patternOf(f)
	for i, s := range p.spans {
		d := e.draws[f.content.Spans[i].Draw]
		d.fields = append(d.fields, f)
		if value := s.encoding.decode(p.text[s.start:s.end]); s.end > 0 && value != "" && (d.value == "" || !s.encoding.losesCase()) {
			d.value = value
		}
		if f.owner.isSecret() && f.owner.gone != "" && isSecretData(f.name) {
			e.renew(d, f.owner.gone)
		}
	}
}

// patternOf returns a described field's stored text and the recorded spans. The text is "" if it cannot be read.
func (e *earlierOutput) patternOf(f *earlierField) pattern {
	if f.content == nil {
		return pattern{}
	}
	p := pattern{layers: f.content.Base64}
	if f.node != nil && !f.edited {
		p.text = p.textIn(f.node)
	}
	for _, s := range f.content.Spans {
		found := span{call: callID{function: e.draws[s.Draw].Function, ordinal: s.Draw}, encoding: encoding(s.Encoding)}
		switch {
		case f.content.Whole():
			found.end = len(p.text)
		case s.Offset >= 0 && s.Length > 0 && s.Offset <= len(p.text)-s.Length:
			found.start, found.end = s.Offset, s.Offset+s.Length
		}
		p.spans = append(p.spans, found)
	}
	return p
}

// renew marks a draw, and the certificates and keys that must match it.
func (e *earlierOutput) renew(d *earlierDraw, reason string) {
	if d == nil || d.renewed != "" {
		return
	}
	d.renewed = reason
	if key := e.draws[d.Key]; key != nil && key.Function == certificateKey {
		e.renew(key, reason)
	}
	if !isPEM(callID{function: d.Function}) {
		return
	}
	for _, other := range e.draws {
		if other.Key == d.ID || other.Issuer == d.ID {
			e.renew(other, reason)
		}
	}
}

// textOf returns a scalar as it is written, and anything else as JSON.
func textOf(n *yamlnode.Node) string {
	if n == nil || yamlnode.IsScalar(n) {
		return yamlnode.Text(n)
	}
	return yamlnode.Canonical(n)
}
