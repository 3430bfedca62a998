package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

// Summary is what Store did.
type Summary struct {
	Jobs []Job
	// Findings has those of each job. If one is an error, nothing was written.
	Findings []finding.List
	// Cached counts the jobs that needed no render.
	Cached int
	// Written and Removed count files.
	Written, Removed int
	// LeftOver is the output folders that were removed, since their package or environment is gone.
	LeftOver []Removal
}

// staged is the write of one folder, ready to commit.
type staged struct {
	// folder is nil if there is nothing to write.
	folder           *output.Folder
	written, removed int
	cached           bool
	findings         finding.List
	secrets          secretChanges
	unrecorded       []output.StorageEntry
}

// Store renders the jobs that the filter allows and stores them all, or none if one fails.
//
// Each output is staged on the disk as soon as it is rendered, so that memory does not
// grow with the number of packages. No file moves until all are staged.
func (w *Workspace) Store(ctx context.Context, filter Filter, progress io.Writer) (summary Summary, err error) {
	// Two runs that each held some of the outputs would wait for each other for ever.
	whole, err := output.Lock(w.Dir)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, whole.Close()) }()
	summary.Jobs, err = w.Jobs(filter)
	if err != nil {
		return summary, err
	}
	leftOver, err := w.LeftOver(filter, summary.Jobs)
	if err != nil {
		return summary, err
	}
	removeNewFolders, err := makeFolders(summary.Jobs)
	defer removeNewFolders()
	if err != nil {
		return summary, err
	}
	writes := Each(summary.Jobs, progress, func(job Job) staged { return job.stage(ctx) })
	check := lossCheck{Workspace: w, jobs: summary.Jobs}
	for _, write := range writes {
		summary.Findings = append(summary.Findings, write.findings)
		check.changes = append(check.changes, write.secrets)
	}
	if slices.ContainsFunc(summary.Findings, finding.List.Failed) {
		return summary, closeAll(writes)
	}
	removed, err := check.run(filter, leftOver)
	if err != nil {
		return summary, errors.Join(err, closeAll(writes))
	}
	removals, err := w.stageRemovals(leftOver)
	writes = append(writes, removals...)
	if err == nil {
		err = commitAll(ctx, writes)
	}
	if err := errors.Join(err, closeAll(writes)); err != nil {
		return summary, err
	}
	for i := range summary.Jobs {
		summary.Findings[i].Add(RecordStorage(writes[i].unrecorded)...)
	}
	summary.count(writes)
	summary.LeftOver = removed
	w.removeEmptyFolders(leftOver)
	return summary, nil
}

func (s *Summary) count(writes []staged) {
	for _, write := range writes {
		s.Written += write.written
		s.Removed += write.removed
		if write.cached {
			s.Cached++
		}
	}
}

// makeFolders makes each job's output folder. Undo removes the new ones that are still empty.
func makeFolders(jobs []Job) (undo func(), err error) {
	var undos []func()
	undo = func() {
		for _, undoOne := range slices.Backward(undos) {
			undoOne()
		}
	}
	owners := map[string]Job{}
	for _, job := range jobs {
		target := cmp.Or(job.OutputDir, job.Dir)
		undoOne, err := output.MakeFolder(target)
		undos = append(undos, undoOne)
		if err != nil {
			return undo, err
		}
		target = output.RealPath(target)
		if other, taken := owners[target]; taken {
			return undo, fmt.Errorf("a link makes %s and %s share one folder; give each its own", other, job)
		}
		owners[target] = job
	}
	return undo, nil
}

func (j Job) stage(ctx context.Context) staged {
	folder, err := output.Lock(cmp.Or(j.OutputDir, j.Dir))
	if err != nil {
		return staged{findings: failure(err)}
	}
	result := j.RenderIfStale(ctx, fn.Input{})
	findings := slices.Concat(Skipped(folder), Detach(result.Findings))
	if findings.Failed() || result.Plan.Empty() {
		return staged{cached: result.Cached, unrecorded: result.Unrecorded, findings: append(findings, failure(folder.Close())...)}
	}
	if err := folder.Prepare(result.Plan); err != nil {
		findings.Add(failure(fmt.Errorf("%s: %w", cmp.Or(j.Output, j.Package), err))...)
	}
	return staged{folder: folder, written: len(result.Plan.Write), removed: len(result.Plan.Remove), findings: findings, secrets: result.secrets, unrecorded: result.Unrecorded}
}

// stageRemovals returns what it has locked even after an error.
func (w *Workspace) stageRemovals(leftOver []Stored) ([]staged, error) {
	var removals []staged
	for _, stored := range leftOver {
		dir := w.path(stored.Output)
		folder, err := output.Lock(dir)
		if err != nil {
			return removals, err
		}
		plan, err := output.Removal(dir)
		removals = append(removals, staged{folder: folder, removed: len(plan.Remove)})
		if err == nil {
			err = folder.Prepare(plan)
		}
		if err != nil {
			return removals, fmt.Errorf("nothing was written: removing %s: %w", stored.Output, err)
		}
	}
	return removals, nil
}

// commitAll commits in order, so that generated values are in their new folder before the old one goes.
func commitAll(ctx context.Context, writes []staged) error {
	writes = slices.DeleteFunc(slices.Clone(writes), func(write staged) bool { return write.folder == nil })
	for _, write := range writes {
		if err := cmp.Or(context.Cause(ctx), write.folder.Verify()); err != nil {
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	for i, write := range writes {
		if err := write.folder.Commit(); err != nil {
			return fmt.Errorf("%d of %d folders are stored, and for the next: %w", i, len(writes), err)
		}
	}
	return nil
}

func closeAll(writes []staged) error {
	var failures []error
	for _, write := range writes {
		if write.folder != nil {
			failures = append(failures, write.folder.Close())
		}
	}
	return errors.Join(failures...)
}

// removeEmptyFolders removes each output folder, and each above it, that holds nothing more.
func (w *Workspace) removeEmptyFolders(removed []Stored) {
	for _, stored := range removed {
		for folder := stored.Output; folder != "."; folder = path.Dir(folder) {
			if info, err := os.Lstat(w.path(folder)); err != nil || !info.IsDir() {
				break
			}
			_ = os.Remove(w.path(folder)) // fails for one that is not empty
		}
	}
}
