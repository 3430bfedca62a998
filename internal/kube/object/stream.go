package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// MaxInputBytes is the size limit of a stream or file.
const MaxInputBytes = 256 << 20

// ErrNotAnObject is the error for a document that is valid YAML, but not a map.
var ErrNotAnObject = errors.New("not an object")

// ErrConflict is the error for a file that a merge left with both sides in it.
var ErrConflict = errors.New("has Git conflict markers; if lastmile wrote the file, take either side and render each environment again, which keeps every secret")

// ReadAll reads r up to MaxInputBytes.
func ReadAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxInputBytes+1))
	if len(data) > MaxInputBytes {
		return nil, fmt.Errorf("the input is larger than the limit of %d MiB", MaxInputBytes>>20)
	}
	return data, err
}

// CleanText returns a file as UTF-8 without a byte-order mark, each line ended by one line feed.
// If the file is clean already, the result shares its bytes.
func CleanText(data []byte) []byte {
	text := slices.Clip(data)
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // as every byte-order mark starts
		text, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // replaces what it cannot decode, and never fails
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	return text
}

// Parse reads one document, given as CleanText returns it and without "---".
// It returns nil if the document is empty.
func Parse(text []byte) (*Object, error) {
	document, err := yamlnode.Parse(text)
	switch {
	case err != nil || document.Root == nil:
		return nil, err
	case !yamlnode.IsMap(document.Root):
		return nil, fmt.Errorf("a document is %s, %w", yamlnode.Describe(document.Root), ErrNotAnObject)
	}
	return (&Object{source: newSource(document, text)}).With(document.Root), nil
}

// ParseStream reads the objects of a YAML or JSON file, in parallel. It drops
// empty documents and leaves Lists as they are.
func ParseStream(data []byte) ([]*Object, error) {
	text := CleanText(data)
	objects, err := parallel.Try(DocumentSpans(text), func(span Span) (*Object, error) { return Parse(text[span.Start:span.End]) })
	if err != nil {
		if line := conflictLine(text); line > 0 {
			return nil, fmt.Errorf("line %d %w", line, ErrConflict)
		}
		// The whole stream gives line numbers that count from the top of the file.
		if _, located := yamlnode.ParseAll(text); located != nil {
			return nil, located
		}
		return nil, err
	}
	return slices.DeleteFunc(objects, func(o *Object) bool { return o == nil }), nil
}

// conflictLine returns the number of the line at which a merge left both sides, or 0.
func conflictLine(text []byte) int {
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if bytes.HasPrefix(line, []byte("<<<<<<< ")) {
			return number
		}
	}
	return 0
}

// Span is the offsets of a part of a text.
type Span struct{ Start, End int }

// DocumentSpans returns where each document of a clean text lies, empty ones too.
// It cuts at "---" and "..." lines, which YAML allows nowhere inside a document.
func DocumentSpans(text []byte) []Span {
	var documents []Span
	start, offset, inDocument := 0, 0, false
	for line := range bytes.Lines(text) {
		switch {
		case isMarker(line):
			documents = append(documents, Span{start, offset})
			start, inDocument = offset+len(line)-len(bytes.TrimLeft(line[3:], " \t\n")), false
		case !inDocument && line[0] == '%':
			start = offset + len(line) // a directive, which Kubernetes ignores
		case line[0] != '#' && line[0] != '\n':
			inDocument = true
		}
		offset += len(line)
	}
	return append(documents, Span{start, len(text)})
}

func isMarker(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))) &&
		(line[3] == '\n' || line[3] == ' ' || line[3] == '\t')
}

// IsList reports whether an object is a List, or a typed list such as a RoleList.
func IsList(o *Object) bool {
	items := o.Get("items")
	return items != nil && strings.HasSuffix(o.Kind(), "List") && (yamlnode.IsList(items) || yamlnode.IsNull(items))
}

// ListItem returns an item of a list as an object. The items of a typed list may leave their type out.
func ListItem(list *Object, item *yamlnode.Node) *Object {
	if kind := strings.TrimSuffix(list.Kind(), "List"); kind != "" && yamlnode.Get(item, "kind") == nil {
		item = yamlnode.Set(item, yamlnode.Path{"apiVersion"}, yamlnode.String(list.apiVersion))
		item = yamlnode.Set(item, yamlnode.Path{"kind"}, yamlnode.String(kind))
	}
	return New(item).WithFile(list.file)
}

// Flatten returns the items of a List, at any depth, or else the object itself.
func Flatten(o *Object) ([]*Object, error) {
	if !IsList(o) {
		return []*Object{o}, nil
	}
	var flat []*Object
	for i, item := range yamlnode.Items(o.Get("items")) {
		if yamlnode.IsNull(item) {
			continue
		}
		if !yamlnode.IsMap(item) {
			return nil, fmt.Errorf("item %d of a %s is %s, not an object", i, o.Kind(), yamlnode.Describe(item))
		}
		nested, err := Flatten(ListItem(o, item))
		if err != nil {
			return nil, err
		}
		flat = append(flat, nested...)
	}
	return flat, nil
}

// Stream returns the objects as documents separated by "---".
func Stream(objects []*Object) ([]byte, error) {
	documents, err := parallel.Try(objects, (*Object).YAML)
	return bytes.Join(documents, []byte("---\n")), err
}
