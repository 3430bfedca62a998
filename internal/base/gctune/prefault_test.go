package gctune

import (
	"bytes"
	"testing"
)

func TestPrefaultEndsAndChangesNoMemory(t *testing.T) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		prefault()
	}()
	const size = 100_000
	var blocks [][]byte
	for i := range 500 {
		blocks = append(blocks, bytes.Repeat([]byte{byte(i)}, size))
	}
	<-done
	for i, block := range blocks {
		if bytes.Count(block, []byte{byte(i)}) != size {
			t.Fatalf("block %d has changed", i)
		}
	}
}
