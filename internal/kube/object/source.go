package object

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// source is what an object was parsed from.
type source struct {
	root     *yamlnode.Node
	repeated []yamlnode.Path
	// text is nil if it could not be reused even whole.
	text []byte
	// sections is nil if the text can be reused only whole.
	sections []section
	// fileText is the bytes of the whole file, if InFile gave them.
	fileText []byte
}

// InFile is WithFile for an object that was just read from a file with these bytes.
func (o *Object) InFile(file File, text []byte) *Object {
	var s source
	if o.source != nil {
		s = *o.source
	}
	s.fileText = text
	read := o.clone()
	read.file, read.source = file, &s
	return read
}

// FileText returns the bytes that InFile was given, or nil. The caller must not modify them.
func (o *Object) FileText() []byte {
	if o.source == nil {
		return nil
	}
	return o.source.fileText
}

// section is the text of one top-level field, or of several where a comment
// between them leaves it unclear which one the parser gave it to.
type section struct {
	fields []*yamlnode.Node // alternating keys and values
	text   []byte
}

// RepeatedKeys lists the keys that the object's source text has twice.
func (o *Object) RepeatedKeys() []yamlnode.Path {
	if o.source == nil {
		return nil
	}
	return o.source.repeated
}

// YAML returns the object as one document that ends in a newline. Top-level
// fields that have not changed since it was parsed keep their bytes.
// The caller must not modify the result.
func (o *Object) YAML() ([]byte, error) {
	switch {
	case o.source != nil && o.source.text != nil && o.source.root == o.root:
		return o.source.text, nil
	case o.source == nil || o.source.sections == nil || !isBlockMap(o.root):
		return yamlnode.YAML(o.root)
	}
	byFirstKey := make(map[*yamlnode.Node]section, len(o.source.sections))
	for _, s := range o.source.sections {
		byFirstKey[s.fields[0]] = s
	}
	out := make([]byte, 0, len(o.source.text)+512)
	for rest := o.root.Content; len(rest) > 0; {
		s, found := byFirstKey[rest[0]]
		if !found || !slices.Equal(s.fields, rest[:min(len(rest), len(s.fields))]) {
			text, err := yamlnode.YAML(yamlnode.Map(rest[:2]...))
			if err != nil {
				return nil, err
			}
			s = section{rest[:2], text}
		}
		out, rest = append(out, s.text...), rest[len(s.fields):]
	}
	return out, nil
}

func isBlockMap(n *yamlnode.Node) bool {
	return yamlnode.IsMap(n) && len(n.Content) > 0 && n.Style&(yaml.FlowStyle|yaml.TaggedStyle) == 0
}

func newSource(document yamlnode.Document, text []byte) *source {
	s := &source{root: document.Root, repeated: document.Repeated}
	if !isBlockMap(document.Root) || document.Root.Column != 1 || HasOtherLineBreaks(text) {
		return s
	}
	s.text = trimBlankLines(text, document.Root)
	if document.Faithful {
		s.sections = cutSections(document.Root, s.text)
	}
	return s
}

// HasOtherLineBreaks reports whether the parser sees lines, or their start, otherwise than bytes.Lines does.
func HasOtherLineBreaks(text []byte) bool {
	return slices.ContainsFunc([]string{"\r", "\u0085", "\u2028", "\u2029", "\ufeff"}, func(mark string) bool {
		return bytes.Contains(text, []byte(mark))
	})
}

// trimBlankLines drops the empty lines at the end, unless a block string ("|+") keeps them.
func trimBlankLines(text []byte, last *yamlnode.Node) []byte {
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if last.Value == "\n" || strings.HasSuffix(last.Value, "\n\n") {
		return text
	}
	return text[:len(bytes.TrimRight(text, "\n"))+1]
}

func cutSections(root *yamlnode.Node, text []byte) []section {
	var sections []section
	firstField, start, line, offset := 0, 0, 1, 0
	for i := 2; i < len(root.Content); i += 2 {
		key := root.Content[i]
		if key.Column != 1 {
			return nil
		}
		for ; line < key.Line; line++ {
			offset += bytes.IndexByte(text[offset:], '\n') + 1
		}
		end := offset
		if comment := "\n" + key.HeadComment + "\n"; key.HeadComment != "" && bytes.HasSuffix(text[:end], []byte(comment)) {
			end -= len(comment) - 1
		}
		if !endsInComment(text[start:end]) {
			sections = append(sections, section{root.Content[firstField:i], text[start:end]})
			firstField, start = i, end
		}
	}
	return append(sections, section{root.Content[firstField:], text[start:]})
}

func endsInComment(text []byte) bool {
	text = bytes.TrimSpace(text)
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return bytes.HasPrefix(bytes.TrimSpace(lastLine), []byte("#"))
}

// Within returns the object at path inside a document, with the keys that it repeats.
func Within(document yamlnode.Document, path ...string) *Object {
	s := &source{}
	for _, key := range document.Repeated {
		if key.HasPrefix(path...) {
			s.repeated = append(s.repeated, key[len(path):])
		}
	}
	return (&Object{source: s}).With(yamlnode.Get(document.Root, path...))
}
