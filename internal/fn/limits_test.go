package fn

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// holding returns a core that holds some memory until it is stopped or the time is up.
func holding(bytes int, duration time.Duration) func(context.Context) ([]*object.Object, finding.List) {
	return func(ctx context.Context) ([]*object.Object, finding.List) {
		held := make([]byte, bytes)
		select {
		case <-ctx.Done():
		case <-time.After(duration):
		}
		runtime.KeepAlive(held)
		return nil, nil
	}
}

func TestACoreIsStoppedAtItsLimits(t *testing.T) {
	for want, limit := range map[string]Limits{
		"stopped at the time limit of 1ms; wait":     {time.Millisecond, 1 << 40, "wait"},
		"stopped at the memory limit of 0 MiB; trim": {time.Minute, 1, "trim"},
	} {
		runtime.GC()
		size := map[bool]int{true: 32 << 20}[limit.Memory == 1]
		_, findings := limit.Supervise(t.Context(), holding(size, time.Hour))
		if !findings.Failed() || findings[0].Message != want {
			t.Errorf("got %v, want %s", findings, want)
		}
	}
}

func TestTheMemoryLimitIsForTheWorksOwnUse(t *testing.T) {
	limit := Limits{Time: time.Minute, Memory: 16 << 20}
	earlier := make([]byte, 64<<20)
	if _, findings := limit.Supervise(t.Context(), holding(8<<20, 200*time.Millisecond)); findings.Failed() {
		t.Errorf("memory that was there before counts: %v", findings)
	}
	runtime.KeepAlive(earlier)

	runtime.GC()
	const steps = 4
	results := make(chan finding.List)
	for range steps {
		go func() {
			_, findings := limit.Supervise(t.Context(), holding(12<<20, 300*time.Millisecond))
			results <- findings
		}()
	}
	for range steps {
		if findings := <-results; findings.Failed() {
			t.Errorf("the memory of other steps counts: %v", findings)
		}
	}
}

func TestWorkInsideAStepGetsNoSecondAllowance(t *testing.T) {
	runtime.GC()
	_, findings := StepLimits().Supervise(t.Context(), func(ctx context.Context) ([]*object.Object, finding.List) {
		return Limits{Time: 10 * time.Second, Memory: 64 << 20, Advice: "trim"}.Supervise(ctx, holding(112<<20, time.Hour))
	})
	if want := "stopped at the memory limit of 64 MiB; trim"; len(findings) != 1 || findings[0].Message != want {
		t.Errorf("got %v, want %s", findings, want)
	}
}
