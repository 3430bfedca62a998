// Package replay holds what keeps mutate from patching a hand-written object twice.
//
// A host that stores in place hands such objects back already patched. So after
// a run each mutation is tried on the result, and wherever it would now miss,
// fail or change something, the MutationRecord says so. Everywhere else it goes
// on applying, also to what the user adds to an object later.
//
// Objects go by their identity, and mutations by what they do. What a record
// names and the package no longer has is never taken for something else: where
// that could repeat a change, the step fails and asks what became of it.
package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const fileSuffix = ".mutations.yaml"

// History is the MutationRecord of the last run, and that of this one.
type History struct {
	Last, Next record.MutationRecord
	Digester   Digester
	// Keeps says that the next run will get this one's output.
	Keeps bool

	in fn.Input
	// item holds Last, or is nil.
	item *object.Object
	locator
}

// Open reads the package's records. The step's own has the config's name.
// HandWritten says, by index, which items the record may name.
func Open(in fn.Input, handWritten map[int]bool) (*History, finding.List) {
	h := &History{in: in, Keeps: in.Storage == fn.InPlace && len(in.Skip) == 0}
	name := firstName(in.Config)
	fromFile, err := readUnderKustomize(in, name+fileSuffix)
	if err != nil {
		return nil, finding.List{finding.Errorf("%s: %v", name+fileSuffix, err)}
	}
	var others []record.ObjectRef
	for _, item := range slices.Concat(fromFile, in.Items) { // a record among the items wins
		if !item.Is(object.Group, record.MutationKind) || item.File().Subpackage != "" {
			continue
		}
		switch stored, err := record.ReadMutations(item); {
		case err != nil:
			return nil, finding.List{finding.Errorf("%v", err).At(item)}
		case firstName(item) == name:
			h.Last, h.item = stored, item
		default:
			others = append(others, stored.Refs()...)
		}
	}
	h.Next.Salt, h.Digester = h.Last.Salt, NewDigester(cmp.Or(h.Last.Salt, name))
	if h.item != nil {
		h.locator = newLocator(in.Items, handWritten, others)
	}
	return h, nil
}

// readUnderKustomize reads the record's file, since Kustomize passes on only what is listed under resources.
func readUnderKustomize(in fn.Input, file string) ([]*object.Object, error) {
	if in.Host != fn.Kustomize || !pkgfs.Local(file) {
		return nil, nil
	}
	text, err := in.Files.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return object.ParseStream(text)
}

// firstName returns an object's name from before Kustomize gave it a prefix or suffix.
func firstName(o *object.Object) string { return append(o.FormerNames(), o.Name())[0] }

// Store returns the items with Next in place of Last. Place puts a new item into a file.
func (h *History) Store(items []*object.Object, place func(*object.Object, string) *object.Object) ([]*object.Object, error) {
	if h.Next.IsEmpty() {
		return slices.DeleteFunc(items, func(item *object.Object) bool { return item == h.item }), nil
	}
	spec, err := yamlnode.From(h.Next)
	if err != nil {
		return nil, err
	}
	if at := slices.Index(items, h.item); at >= 0 {
		items[at] = h.item.WithField(yamlnode.Path{"spec"}, spec)
		return items, nil
	}
	name := h.in.Config.Name()
	file := name + fileSuffix
	if !pkgfs.Local(file) || path.Base(file) != file {
		return nil, fmt.Errorf("the config's name %q cannot be part of the file name of its %s; choose a plain one", name, record.MutationKind)
	}
	if config := h.in.Find(h.in.Config.Kind(), name); config != nil {
		file = path.Join(path.Dir(config.File().Path), file)
	}
	return append(items, place(object.NewLocalConfig(record.MutationKind, name, spec), file)), nil
}
