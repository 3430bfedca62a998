package gctune

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"
)

const (
	// A longer stretch would keep the runtime's own calls of mmap waiting.
	stretchBytes = 256 << 10
	// The heap has stopped growing if it stays the same for this many pauses.
	mostPauses = 200
	pause      = 100 * time.Microsecond

	// populateWrite is MADV_POPULATE_WRITE, which changes no content.
	populateWrite = 23
)

// prefault has a spare core take the page faults of a growing heap, which are a quarter of a short run.
// The runtime maps the heap 4 MiB at a time, at rising addresses, and the kernel refuses a stretch that is not mapped yet.
func prefault() {
	if runtime.GOMAXPROCS(0) == 1 {
		return
	}
	newest := make([]byte, stretchBytes)
	next := uintptr(unsafe.Pointer(&newest[0])) &^ (stretchBytes - 1)
	end := next + firstCollectionMiB<<20
	for pauses := 0; next < end && pauses < mostPauses; {
		_, _, errno := syscall.Syscall(syscall.SYS_MADVISE, next, stretchBytes, populateWrite)
		if errno == 0 {
			next, pauses = next+stretchBytes, 0
		} else {
			pauses++
			time.Sleep(pause)
		}
	}
}
