package workspace

import (
	"runtime"
	"strings"
	"testing"
)

func TestAllButTheLastPackagesGoToOneCoreWhole(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for dirs, want := range map[string]string{"": "", "aaa": "a a a", "aaabccdd": "aaa b c c d d"} {
		var jobs []Job
		for _, dir := range dirs {
			jobs = append(jobs, Job{Dir: string(dir)})
		}
		var got strings.Builder
		for _, batch := range batches(jobs) {
			for _, job := range batch {
				got.WriteString(job.Dir)
			}
			got.WriteString(" ")
		}
		if strings.TrimSpace(got.String()) != want {
			t.Errorf("%q is cut into %q, want %q", dirs, &got, want)
		}
	}
}
