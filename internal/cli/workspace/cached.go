package workspace

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/workspace/cache"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
)

// RenderIfStale is Render for a job that Each gives out, unless the workspace's Cache
// knows that it would change nothing. The result is then Cached.
func (j Job) RenderIfStale(ctx context.Context, in fn.Input) Result {
	if j.shared == nil || j.shared.log == nil || in.Skip != nil || output.CheckComplete(j.Dir) != nil {
		return j.Render(ctx, in)
	}
	renders, key := j.workspace.Cache, j.cacheKey()
	if known, found := renders.Load(key, j.shared.current); found {
		return Result{Cached: true, Findings: slices.Concat(j.notes, known.Findings), Foreign: known.Foreign}
	}
	// The output folder is not read through a Dir, so it is logged before and after.
	files := &pkgfs.Log{}
	logTree(files, j.OutputDir)
	in.Reuse = &j.shared.reuse
	result := j.Render(ctx, in)
	until, allowed := in.Reuse.Allowed()
	if !allowed || result.Findings.Failed() || !result.Plan.Empty() || len(result.Unrecorded) > 0 {
		return result
	}
	after := &pkgfs.Log{}
	logTree(after, j.OutputDir)
	files.Merge(after)
	files.Merge(j.shared.log)
	// A cache that cannot be written only costs time.
	_ = renders.Save(key, files, until, cache.Result{Findings: result.Findings[len(j.notes):], Foreign: result.Foreign})
	return result
}

// cacheKey holds the inputs of a render that are not files. Messages have paths as
// they were given, and a template can format a date in the local time zone.
func (j Job) cacheKey() string {
	dir, out := output.RealPath(j.Dir), output.RealPath(j.OutputDir)
	zone, _ := time.Now().Zone()
	return fmt.Sprintf("%q %q", []string{j.Env, j.Dir, j.OutputDir, dir, out, pkgfs.Top(out), zone, os.Getenv("TZ")}, j.Environments())
}

// logTree logs the names and the content of everything beneath a folder, if one is given.
func logTree(log *pkgfs.Log, dir string) {
	if dir != "" {
		log.AskTree(output.RealPath(dir))
	}
}
