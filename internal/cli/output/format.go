package output

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/lastmile-fn/lastmile/internal/cli/output/edit"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render/source/vendored"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Parse returns the objects of a file, with Lists flattened, each knowing its index and the file's text.
func Parse(name string, data []byte) ([]*object.Object, error) {
	documents, err := object.ParseStream(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var objects []*object.Object
	for _, document := range documents {
		items, err := object.Flatten(document)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, item := range items {
			objects = append(objects, item.InFile(object.File{Path: name, Index: len(objects)}, data))
		}
	}
	return objects, nil
}

// formatInPackage edits a file that someone wrote by hand, and formats any other.
func formatInPackage(name string, before, after []*object.Object) ([]byte, error) {
	if !slices.ContainsFunc(before, isAuthored) || before[0].FileText() == nil {
		return format(name, after)
	}
	data, err := edit.File(before[0].FileText(), after)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

// isAuthored is false for what a step or the command wrote: rendered objects, records and vendored charts.
func isAuthored(o *object.Object) bool {
	return o.HandWritten() && (o.ID().Group != object.Group || !IsStored(o))
}

// IsStored reports whether an object of our group is one that lastmile writes, and not a config.
func IsStored(o *object.Object) bool {
	return strings.HasSuffix(o.Kind(), "Record") || o.Kind() == vendored.Kind
}

// format returns the bytes that kpt would write for a file with these objects.
func format(name string, objects []*object.Object) ([]byte, error) {
	if path.Ext(name) == ".json" && len(objects) == 1 {
		var indented bytes.Buffer
		err := json.Indent(&indented, []byte(yamlnode.Canonical(objects[0].Root())+"\n"), "", "  ")
		return indented.Bytes(), err
	}
	documents := make([][]byte, len(objects))
	for i, o := range objects {
		document, err := formatObject(o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		documents[i] = document
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

func formatObject(o *object.Object) ([]byte, error) {
	if !o.HandWritten() || o.ID().Group == object.Group {
		return yamlnode.YAML(o.Root())
	}
	// kpt keeps a hand-written file's anchors and the indentation of its lists.
	text, err := o.With(yamlnode.Rewritable(o.Root())).YAML()
	if err != nil {
		return nil, err
	}
	var formatted bytes.Buffer
	err = kio.Pipeline{
		Inputs:  []kio.Reader{&kio.ByteReader{Reader: bytes.NewReader(text), PreserveSeqIndent: true, DisableUnwrapping: true}},
		Outputs: []kio.Writer{kio.ByteWriter{Writer: &formatted}},
	}.Execute()
	return formatted.Bytes(), err
}

// byFile groups objects by their file's path beneath the package, each group in its order.
func byFile(objects []*object.Object) map[string][]*object.Object {
	files := map[string][]*object.Object{}
	for _, o := range objects {
		name := path.Join(o.File().Subpackage, o.File().Path)
		files[name] = append(files[name], o)
	}
	for _, group := range files {
		slices.SortStableFunc(group, func(a, b *object.Object) int { return a.File().Index - b.File().Index })
	}
	return files
}
