package fn

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// Limits bound one piece of work.
type Limits struct {
	Time time.Duration
	// Memory is the bytes that the work may add to what the process held when it began. The
	// runtime counts only the whole process, so each step that runs meanwhile is allowed as much again.
	Memory uint64
	// Advice ends the message about a breach.
	Advice string
}

// StepLimits returns those of one step, downloads included.
func StepLimits() Limits {
	// kpt kills a function after five minutes, without a word of why.
	return Limits{Time: 4 * time.Minute, Memory: 8 << 30, Advice: "split the package"}
}

// runningSteps counts the calls of Supervise in progress that are not inside another.
// It is global because the memory that they share is.
var runningSteps atomic.Int64

// insideStep is the context key that marks supervised work.
type insideStep struct{}

// Supervise runs core and turns a panic or a breach of the limits into a finding.
// A core that does not watch ctx goes on in the background until the process exits.
func (limit Limits) Supervise(ctx context.Context, core func(context.Context) ([]*object.Object, finding.List)) ([]*object.Object, finding.List) {
	if ctx.Value(insideStep{}) == nil {
		runningSteps.Add(1)
		defer runningSteps.Add(-1)
	}
	ctx, cancel := context.WithCancel(context.WithValue(ctx, insideStep{}, true))
	defer cancel()
	memory := memoryWatch{start: memoryInUse(), perStep: limit.Memory, steps: 1}
	type outcome struct {
		items    []*object.Object
		findings finding.List
	}
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{findings: finding.List{finding.Errorf("internal error, please report it: %v", cause)}}
			}
		}()
		items, findings := core(ctx)
		done <- outcome{items, findings}
	}()
	deadline, poll := time.After(limit.Time), time.Tick(50*time.Millisecond)
	for {
		select {
		case result := <-done:
			return result.items, result.findings
		case <-ctx.Done():
			return nil, finding.List{finding.Errorf("stopped: %v", context.Cause(ctx))}
		case <-deadline:
			return nil, finding.List{finding.Errorf("stopped at the time limit of %v; %s", limit.Time, limit.Advice)}
		case <-poll:
			if memory.exceeded() {
				return nil, finding.List{finding.Errorf("stopped at the memory limit of %d MiB; %s", limit.Memory>>20, limit.Advice)}
			}
		}
	}
}

// memoryWatch compares the growth of the process with a limit.
type memoryWatch struct {
	start, perStep uint64
	// steps is the most that were seen running at once.
	steps int64
}

func (w *memoryWatch) exceeded() bool {
	w.steps = max(w.steps, runningSteps.Load())
	inUse := memoryInUse()
	w.start = min(w.start, inUse) // the first figure may have included garbage
	ceiling := w.start + w.perStep*uint64(w.steps)
	if inUse <= ceiling {
		return false
	}
	runtime.GC() // garbage does not count
	return memoryInUse() > ceiling
}

// memoryInUse returns the bytes that the process holds in objects and stacks.
func memoryInUse() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() + samples[1].Value.Uint64()
}
