package workspace

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
)

// Each calls do for every job, on all cores, and returns the results in the jobs'
// order. It counts the jobs on progress, which is a terminal or nil.
//
// A package is read once for all its jobs, and is dropped after the last. To keep
// memory flat, do should return text or a summary and no objects.
func Each[T any](jobs []Job, progress io.Writer, do func(Job) T) []T {
	packages := map[string]*sharedPackage{}
	sharing := make([]Job, len(jobs))
	for i, job := range jobs {
		if packages[job.Dir] == nil {
			packages[job.Dir] = newSharedPackage(job)
		}
		job.shared = packages[job.Dir]
		job.shared.jobsLeft.Add(1)
		sharing[i] = job
	}
	counter := progressLine{terminal: progress, total: len(jobs)}
	defer counter.clear()
	return slices.Concat(parallel.Map(batches(sharing), func(batch []Job) []T {
		results := make([]T, len(batch))
		for i, job := range batch {
			counter.start(job)
			results[i] = do(job)
			job.shared.release()
		}
		return results
	})...)
}

// batches cuts the jobs into runs for one core each. Jobs that take turns share their parsed templates, so
// a run is a whole package. The last packages are cut into single jobs, so that no core waits for a long run.
func batches(jobs []Job) [][]Job {
	var packages [][]Job
	for i, job := range jobs {
		if i == 0 || job.Dir != jobs[i-1].Dir {
			packages = append(packages, nil)
		}
		packages[len(packages)-1] = append(packages[len(packages)-1], job)
	}
	whole := max(len(packages)-runtime.GOMAXPROCS(0), 0)
	return slices.AppendSeq(packages[:whole:whole], slices.Chunk(slices.Concat(packages[whole:]...), 1))
}

// Open reads the job's package. The caller must not modify it.
func (j Job) Open() (*pipeline.Package, error) {
	if j.shared != nil {
		return j.shared.open()
	}
	return openPackage(j.Dir, nil)
}

func openPackage(dir string, log *pkgfs.Log) (*pipeline.Package, error) {
	if err := output.CheckComplete(dir); err != nil {
		return nil, err
	}
	return pipeline.OpenLogged(dir, log)
}

// sharedPackage is a package that several jobs use.
type sharedPackage struct {
	open func() (*pipeline.Package, error)
	memo *fn.Memo
	// log has all that the jobs have read, and current what the cache has asked about. Both are nil without a cache.
	log, current *pkgfs.Log
	// reuse is shared because the memo is: only the job that fills it sees where a chart came from.
	reuse    fn.Reuse
	jobsLeft atomic.Int32
}

func newSharedPackage(job Job) *sharedPackage {
	s := &sharedPackage{memo: &fn.Memo{}}
	if job.workspace != nil && job.workspace.Cache != nil {
		s.log, s.current = &pkgfs.Log{}, &pkgfs.Log{}
	}
	s.open = sync.OnceValues(func() (*pipeline.Package, error) { return openPackage(job.Dir, s.log) })
	return s
}

func (s *sharedPackage) release() {
	if s.jobsLeft.Add(-1) == 0 {
		s.open, s.memo, s.log, s.current = nil, nil, nil, nil
	}
}

// progressLine is one line of a terminal that is rewritten as jobs start.
type progressLine struct {
	terminal       io.Writer
	mutex          sync.Mutex
	started, total int
}

const eraseLine = "\r\x1b[K"

func (p *progressLine) start(job Job) {
	if p.terminal == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.started++
	// A line that wraps could not be erased.
	_, _ = fmt.Fprintf(p.terminal, "%s[%d/%d] %.60s", eraseLine, p.started, p.total, job)
}

func (p *progressLine) clear() {
	if p.terminal != nil {
		_, _ = io.WriteString(p.terminal, eraseLine)
	}
}
