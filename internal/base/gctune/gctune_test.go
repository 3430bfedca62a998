package gctune

import (
	"os"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
)

func TestOnlyASmallHeapHasALimit(t *testing.T) {
	if os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") != "" {
		t.Skip("the environment tunes the collector")
	}
	awaitLimit := func(isSet bool) {
		t.Helper()
		for range 1000 {
			runtime.GC()
			if isLimited := debug.SetMemoryLimit(-1) == smallHeapLimit; isLimited == isSet {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Fatalf("the limit stays at %d", debug.SetMemoryLimit(-1))
	}
	awaitLimit(true)
	live := make([]byte, 2*smallHeap)
	awaitLimit(false)
	runtime.KeepAlive(live)
	awaitLimit(true)
}
