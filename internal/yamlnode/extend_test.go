package yamlnode_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

func TestExtendChangesNoEarlierVersion(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var fields []*yamlnode.Node
	for i := range 1000 {
		fields = append(fields, yamlnode.String(fmt.Sprint("k", i)), yamlnode.String("v"))
	}
	versions, want := []*yamlnode.Node{yamlnode.Map()}, [][]*yamlnode.Node{nil}
	for i := range 1000 {
		from := max(0, len(versions)-1-random.IntN(10)/8)
		more := fields[2*i : 2*i+2]
		versions, want = append(versions, yamlnode.Extend(versions[from], more...)), append(want, slices.Concat(want[from], more))
		yamlnode.IndexKeys(versions[i+1])
	}
	// The newest go first, so that each index knows keys which the older versions lack.
	for i, version := range slices.Backward(versions) {
		if !slices.Equal(version.Content, want[i]) {
			t.Fatalf("version %d has changed", i)
		}
		for at := max(0, 2*i-40); at < min(2*i+10, len(fields)); at += 2 {
			if isFound := yamlnode.Get(version, fields[at].Value) == fields[at+1]; isFound != slices.Contains(want[i], fields[at]) {
				t.Fatalf("version %d: %s is found: %t", i, fields[at].Value, isFound)
			}
		}
	}
}

func TestTwoEditsOfOneLargeMap(t *testing.T) {
	base := yamlnode.Map()
	for i := range 100 {
		base = yamlnode.Set(base, yamlnode.Path{fmt.Sprint("k", i)}, yamlnode.String("v"))
		a, b := yamlnode.Set(base, yamlnode.Path{"x"}, yamlnode.String("a")), yamlnode.Set(base, yamlnode.Path{"x"}, yamlnode.String("b"))
		if yamlnode.Text(a, "x") != "a" || yamlnode.Text(b, "x") != "b" || yamlnode.Get(base, "x") != nil || yamlnode.Equal(a, b) {
			t.Fatalf("with %d keys, one edit shows in another", i+1)
		}
	}
}
