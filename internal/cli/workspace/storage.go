package workspace

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// missingEntries returns what the package's StorageRecords do not yet say of a render for an output folder.
func (j Job) missingEntries(rendered []*object.Object) []output.StorageEntry {
	releases, _ := record.Find(rendered) // the plan has reported a damaged record
	var unrecorded []output.StorageEntry
	for _, release := range releases.All {
		file := release.Item.File()
		isRecorded := func(item *object.Object) bool {
			if !record.IsStorage(item) || item.Name() != release.Release || item.File().Subpackage != file.Subpackage {
				return false
			}
			storage, _ := record.ReadStorage(item) // writing reports a damaged one
			return storage.Lists(release.Environment)
		}
		if len(pipeline.GeneratedSecrets(release)) > 0 && !slices.ContainsFunc(rendered, isRecorded) {
			dir := filepath.Join(j.Dir, filepath.FromSlash(path.Join(file.Subpackage, path.Dir(file.Path))))
			unrecorded = append(unrecorded, output.StorageEntry{Dir: dir, Release: release.Release, Environment: release.Environment})
		}
	}
	return unrecorded
}

// RecordStorage is for after the output is stored, and while no folder is locked.
// It only warns, since a package need not be writable to be rendered into a folder.
func RecordStorage(unrecorded []output.StorageEntry) finding.List {
	var findings finding.List
	for _, entry := range unrecorded {
		if err := entry.Write(); err != nil {
			findings.Add(finding.Warningf("cannot write %s (%v); without it, kpt and --write may give this package other generated values than its output has", entry.Path(), err))
		}
	}
	return findings.From(pipeline.Name)
}
