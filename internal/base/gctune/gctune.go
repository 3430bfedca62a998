// Package gctune fits the heap and the garbage collector of a program that imports it to a
// short run that keeps most of what it allocates. Setting GOGC turns it off.
// It works in init, with no imports but the runtime's, so that it also covers
// the initialisation of the Kubernetes libraries.
package gctune

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Most runs end before the first collection.
	firstCollectionMiB = 256
	// runtimeMinimumMiB is the heap at which the runtime first collects with GOGC=100.
	runtimeMinimumMiB = 4

	// After that, GOGC is whatever lets the heap grow to roomyHeap, within these bounds.
	roomyHeap                 = 240 << 20
	leastPercent, mostPercent = 50, 400

	// Argon2's large blocks fragment a small heap, and the runtime is slow to return the gaps unless it has a limit.
	// The limit also bounds the heap between the first collection and the retuning, which waits for the sweeper.
	smallHeap, smallHeapLimit = 120 << 20, 380 << 20
)

func init() {
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(100 * firstCollectionMiB / runtimeMinimumMiB)
	usersLimit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(usersLimit, smallHeapLimit))
	retuneAfterCollection(usersLimit)
	go prefault()
}

// retuneAfterCollection trades memory for time while the live heap is small, and time for memory once it is large.
// usersLimit is that of GOMEMLIMIT.
func retuneAfterCollection(usersLimit int64) {
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := int(100*roomyHeap/max(live[0].Value.Uint64(), 1<<20)) - 100
		debug.SetGCPercent(min(max(percent, leastPercent), mostPercent))
		limit := usersLimit
		if live[0].Value.Uint64() < smallHeap {
			limit = min(limit, smallHeapLimit)
		}
		debug.SetMemoryLimit(limit)
		retuneAfterCollection(usersLimit)
	}, struct{}{})
}
