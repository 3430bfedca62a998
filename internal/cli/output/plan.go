// Package output writes objects to files: only those that changed, and all of them or none.
package output

import (
	"maps"
	"path"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Plan is a change to a folder. Its paths are relative and have forward slashes.
type Plan struct {
	Write  []File
	Remove []string

	// expected has the digest that a file had when it was read, or absent for one that
	// must not exist. A file with no entry is replaced whatever it holds.
	expected map[string]string
}

// Empty reports whether the plan changes nothing.
func (p Plan) Empty() bool { return len(p.Write)+len(p.Remove) == 0 }

// AddBeneath adds the plan of a subfolder, with what it expects of each file there.
func (p *Plan) AddBeneath(folder string, other Plan) {
	for _, file := range other.Write {
		file.Path = path.Join(folder, file.Path)
		p.Write = append(p.Write, file)
	}
	for _, name := range other.Remove {
		p.Remove = append(p.Remove, path.Join(folder, name))
	}
	if p.expected == nil {
		p.expected = map[string]string{}
	}
	for name, digest := range other.expected {
		p.expected[path.Join(folder, name)] = digest
	}
}

// File is a file to write.
type File struct {
	Path string
	Data []byte
	// Private makes it readable by its owner only.
	Private bool
}

// Changes returns the plan that turns a package's files of the stored objects into those
// of the wanted ones. A file whose objects mean the same is left alone, and a
// hand-written one keeps all the text that did not change.
func Changes(stored, wanted []*object.Object) (Plan, error) {
	return changes(stored, wanted, formatInPackage)
}

// formatter returns the bytes of a file that held some objects and is to hold others.
type formatter func(name string, before, after []*object.Object) ([]byte, error)

func changes(stored, wanted []*object.Object, format formatter) (Plan, error) {
	before, after := byFile(stored), byFile(wanted)
	plan := Plan{expected: map[string]string{}}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == nil {
			plan.Remove = append(plan.Remove, name)
		}
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(name string) bool { return sameObjects(before[name], after[name]) })
	for _, name := range slices.Concat(changed, plan.Remove) {
		if before[name] == nil {
			plan.expected[name] = absent
		} else if text := before[name][0].FileText(); text != nil {
			plan.expected[name] = digest(text)
		}
	}
	var err error
	plan.Write, err = parallel.Try(changed, func(name string) (File, error) {
		data, err := format(name, before[name], after[name])
		return File{name, data, slices.ContainsFunc(after[name], (*object.Object).IsSecret)}, err
	})
	return plan, err
}

func sameObjects(a, b []*object.Object) bool {
	return slices.EqualFunc(a, b, func(a, b *object.Object) bool { return yamlnode.Equal(a.Root(), b.Root()) })
}
