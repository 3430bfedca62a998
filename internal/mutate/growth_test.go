package mutate

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// mapEdit is a kind of mutation that adds the key k%d to one map of an object.
type mapEdit struct {
	kind   string
	path   yamlnode.Path
	action string
}

func mapEdits() []mapEdit {
	edits := []mapEdit{{"Secret", yamlnode.Path{"data"}, "merge: {data: {k%d: c2VjcmV0}}"}}
	for _, path := range []yamlnode.Path{{"metadata", "annotations"}, {"metadata", "labels"}, {"data"}} {
		body := "{" + strings.Join(path, ": {") + ": {k%d: v}" + strings.Repeat("}", len(path))
		for _, action := range []string{"merge: " + body, "defaults: " + body, "strategic: " + body, "json6902: [{op: add, path: " + path.Pointer() + "/k%d, value: v}]"} {
			edits = append(edits, mapEdit{"ConfigMap", path, action})
		}
	}
	return edits
}

func (e mapEdit) config(t testing.TB, count int) *object.Object {
	var spec strings.Builder
	spec.WriteString("mutations:\n")
	for i := range count {
		fmt.Fprintf(&spec, "  m%d: {match: {name: a}, "+e.action+"}\n", i, i)
	}
	return fntest.Config(t, Kind, spec.String())
}

// manifest returns an object whose map already has some keys. They are numbers,
// and reading such a key allocates, so every search of the map shows in the allocations.
func (e mapEdit) manifest(t testing.TB, keys int) string {
	var fields strings.Builder
	for i := range keys {
		fmt.Fprintf(&fields, "%d: YQ==, ", i)
	}
	o := fntest.Objects(t, manifest("v1", e.kind, "a", ""))[0]
	return fntest.Text(t, o.WithField(e.path, fntest.Node(t, "{"+fields.String()+"}")))
}

// No mutation may copy, search or index the whole map.
func TestManyMutationsOfOneMap(t *testing.T) {
	for _, edit := range mapEdits() {
		allocated := func(count int) map[string]float64 {
			config, text, bytes := edit.config(t, count), edit.manifest(t, count/2), map[string]float64{}
			measure := func(name string, items []*object.Object) []*object.Object {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				got := call(t, "", fn.Input{Config: config, Items: items})
				runtime.ReadMemStats(&after)
				equal(t, "problems", got.problems(), "")
				bytes[name] = float64(after.TotalAlloc - before.TotalAlloc)
				return got.items
			}
			measure("rendered", shop(t, text))
			patched := measure("hand-written", written(t, text))
			measure("patched", stored(t, patched))
			return bytes
		}
		few := allocated(100)
		for name, many := range allocated(1000) {
			if ratio := many / few[name]; ratio > 11 {
				t.Errorf("%s on a %s %s: 10 times the mutations allocate %.1f times as much", edit.action, name, edit.kind, ratio)
			}
		}
	}
}

func BenchmarkManyMutationsOfOneMap(b *testing.B) {
	for _, edit := range mapEdits() {
		action, _, _ := strings.Cut(edit.action, ":")
		for _, count := range []int{100, 1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%s/%s/%d", edit.kind, edit.path, action, count), func(b *testing.B) {
				in := fn.Input{Config: edit.config(b, count), Items: shop(b, edit.manifest(b, 1))}
				for b.Loop() {
					equal(b, "problems", call(b, "", in).problems(), "")
				}
			})
		}
	}
}
