package workspace

import (
	"cmp"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// secretKey is a Secret in the cluster of one environment.
type secretKey struct {
	env string
	id  object.ID
}

// secretIndex lists the output folders that hold generated values for each Secret.
type secretIndex map[secretKey][]string

// indexSecrets reads the records of all output folders beneath a folder. It passes over what it cannot read.
func indexSecrets(top string) secretIndex {
	index := secretIndex{}
	_ = filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case err == nil && entry.Name() == output.ExportRecord:
			_, items, _ := output.ReadRecords(filepath.Dir(name))
			releases, _ := record.Find(items)
			for _, key := range secretKeys(releases.All) {
				index[key] = append(index[key], filepath.Dir(name))
			}
		}
		return nil
	})
	return index
}

func secretKeys(releases []*record.Stored) []secretKey {
	var keys []secretKey
	for _, release := range releases {
		for _, id := range pipeline.GeneratedSecrets(release) {
			keys = append(keys, secretKey{release.Environment, id})
		}
	}
	return keys
}

// newReleases returns the rendered releases that have no record among the earlier items.
func newReleases(rendered []*object.Object, earlier ...[]*object.Object) []*record.Stored {
	type releaseKey struct{ subpackage, name, env string }
	keyOf := func(o *object.Object) releaseKey {
		return releaseKey{o.File().Subpackage, o.Text("spec", "release"), o.Text("spec", "environment")}
	}
	known := map[releaseKey]bool{}
	for _, o := range slices.Concat(earlier...) {
		if o.Is(object.Group, record.Kind) {
			known[keyOf(o)] = true
		}
	}
	releases, _ := record.Find(slices.DeleteFunc(slices.Clone(rendered), func(o *object.Object) bool {
		return !o.Is(object.Group, record.Kind) || known[keyOf(o)]
	}))
	return releases.All
}

// formerOutput returns the output folder that holds the values of Secrets which a job would generate anew, or "".
// There is one after a change from --output to --write, and in a workspace after a package or the output is renamed.
// hadOutput says that the package has a StorageRecord.
func (j Job) formerOutput(secrets []secretKey, hadOutput bool) (string, error) {
	if len(secrets) == 0 {
		return "", nil
	}
	index := j.secretIndex()
	var folders []string
	for _, key := range secrets {
		for _, folder := range index[key] {
			if !slices.Contains(folders, folder) && j.isFormerOutput(folder, hadOutput) {
				folders = append(folders, folder)
			}
		}
	}
	switch len(folders) {
	case 0:
		return "", nil
	case 1:
		return folders[0], nil
	}
	for i, folder := range folders {
		folders[i] = j.describe(folder)
	}
	return "", fmt.Errorf("the generated values of %s are in several output folders: %s; leave only the one whose values are live", secrets[0].id, finding.Enumerate(folders))
}

func (j Job) secretIndex() secretIndex {
	if j.workspace != nil {
		return j.workspace.secrets()
	}
	dir := output.RealPath(j.Dir)
	return indexSecrets(cmp.Or(pkgfs.Top(dir), dir))
}

// isFormerOutput reports whether a folder is this package's. One whose package is gone
// counts if this may be that package after a move.
func (j Job) isFormerOutput(folder string, hadOutput bool) bool {
	dir := output.RealPath(j.Dir)
	if j.workspace != nil && j.workspace.isOutput(folder, j.Env) {
		return false
	}
	if owner := output.OwnerOf(folder, dir); owner != "" {
		return owner == dir
	}
	inside, err := filepath.Rel(dir, folder)
	return j.workspace != nil || hadOutput || err == nil && filepath.IsLocal(inside)
}

// isOutput reports whether a real path is where one of the packages is stored for an environment.
func (w *Workspace) isOutput(folder, env string) bool {
	return w.Spec.Output != "" && slices.ContainsFunc(w.Packages, func(name string) bool {
		return output.RealPath(w.path(w.Spec.OutputFolder(name, env))) == folder
	})
}

// describe returns a real path for a message: from the workspace, or else from the package.
func (j Job) describe(folder string) string {
	from := j.Dir
	if j.workspace != nil {
		from = j.workspace.Dir
	}
	relative, _ := filepath.Rel(output.RealPath(from), folder) // both are beneath one folder
	return filepath.ToSlash(relative)
}
