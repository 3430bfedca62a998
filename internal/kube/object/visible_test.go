package object_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// An object that is made anew from a copy has nothing cached.
func TestVisibleAfterManyPatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for annotations, release := range map[string]string{"null": "", "{a: b}": "", "{lastmile.dev/release: r}": "r", "{a: b, lastmile.dev/release: r, c: d}": "r"} {
		o := fntest.Objects(t, "{kind: Thing, metadata: {name: a, annotations: "+annotations+"}}")[0]
		for step := range 300 {
			path := yamlnode.Path{"metadata", "annotations", fmt.Sprint("k", random.IntN(step+1))}
			patched := yamlnode.Set(o.Visible(), path, yamlnode.String(fmt.Sprint(step)))
			if step%5 == 1 {
				patched = yamlnode.Delete(o.Visible(), path...)
			}
			o = o.WithVisible(patched)
			got, want := yamlnode.JSON(o.Visible()), yamlnode.JSON(object.New(yamlnode.Copy(o.Root())).Visible())
			if string(got) != string(want) || !yamlnode.Equal(o.Get(path...), yamlnode.Get(patched, path...)) || o.Release() != release {
				t.Fatalf("%s, step %d: release %q and\n%s\nwant %q and\n%s", annotations, step, o.Release(), got, release, want)
			}
		}
	}
}
