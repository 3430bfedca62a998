package helmparity_test

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/lastmile-fn/lastmile/e2e/harness"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/render"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
	"github.com/lastmile-fn/lastmile/internal/render/unused/reads"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

var aboutAValue = regexp.MustCompile(`never reads the value (.*?)(?:; did|\. Move)|the value (.*) seems to have no effect`)

// unusedValues renders the chart in a folder, and returns the findings about unused values by their paths.
func unusedValues(t *testing.T, dir, spec string) map[string]finding.Finding {
	t.Helper()
	spec = fmt.Sprintf("chart: {source: %s}\nallowUnstable: true\n%s", filepath.Base(dir), spec)
	in := fn.Input{Config: fntest.Config(t, render.Kind, spec), Files: pkgfs.Open(filepath.Dir(dir)), Storage: fn.NotStored}
	_, findings := render.Function().Run(t.Context(), in)
	found := map[string]finding.Finding{}
	for _, f := range findings {
		if match := aboutAValue.FindStringSubmatch(f.Message); match != nil {
			found[match[1]+match[2]] = f
		}
	}
	return found
}

func TestAnUpgradeThatMovedAValueFails(t *testing.T) {
	for _, c := range []struct{ chart, values, path, hint string }{
		{"argo-cd", `{server: {config: {admin.enabled: "false"}}}`, "server.config", `configs.cm["admin.enabled"]`},
		{"traefik", "{service: {type: NodePort}}", "service.type", "service.spec.type"},
		{"podinfo", "{replicaCont: 5}", "replicaCont", "replicaCount"},
	} {
		t.Run(c.chart, func(t *testing.T) {
			found := unusedValues(t, harness.Corpus(t, c.chart), "values: "+c.values)
			if f := found[c.path]; len(found) != 1 || f.Severity != finding.Error || !strings.Contains(f.Message, "did you mean "+c.hint) {
				t.Errorf("got %v", found)
			}
			old := filepath.Join(os.Getenv("LASTMILE_OLD_CHARTS"), c.chart)
			if _, err := os.Stat(old); err == nil {
				if found := unusedValues(t, old, "values: "+c.values); len(found) > 0 {
					t.Errorf("the earlier version reads it, and got %v", found)
				}
			}
		})
	}
}

// TestTheChartsOwnValues holds the errors to a list in which each entry was checked against the chart's templates.
func TestTheChartsOwnValues(t *testing.T) {
	known := strings.Split(harness.Read(t, "testdata/unused-in-ci-values.txt"), "\n")
	for _, dir := range harness.BroadSet(t) {
		files, _ := filepath.Glob(filepath.Join(dir, "ci", "*.yaml"))
		for _, file := range append(files, filepath.Join(dir, "values.yaml")) {
			file, _ = filepath.Rel(filepath.Dir(dir), file)
			for path, f := range unusedValues(t, dir, "valuesFiles: ["+file+"]") {
				if f.Severity != finding.Error {
					t.Log(f.Message)
				} else if !slices.Contains(known, file+" "+path) {
					t.Error(f.Message)
				}
			}
		}
	}
}

// textOf returns a function that renders a chart with some values, the same each time, or returns nil.
func textOf(t *testing.T, c *chart.Chart) func(values map[string]any) map[string]string {
	version, _ := common.ParseKubeVersion(engine.DefaultKubeVersion)
	return func(values map[string]any) map[string]string {
		release, findings := engine.Prepare(c, engine.Options{Name: "shop", Namespace: "default", Values: values, KubeVersion: *version, SkipSchemaValidation: true})
		if findings.Failed() {
			return nil
		}
		return release.RenderText(t.Context(), generated.StandIns)
	}
}

func load(t *testing.T, dir string) *chart.Chart {
	t.Helper()
	c, err := loader.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

type setting struct {
	path  yamlnode.Path
	value any
}

// settings returns every key of the values, at any depth.
func settings(values map[string]any, path yamlnode.Path) []setting {
	var all []setting
	for _, key := range slices.Sorted(maps.Keys(values)) {
		inner, _ := values[key].(map[string]any)
		all = append(append(all, setting{path.Child(key), values[key]}), settings(inner, path.Child(key))...)
	}
	return all
}

func (s setting) asValues() map[string]any {
	value := s.value
	for _, key := range slices.Backward(s.path) {
		value = map[string]any{key: value}
	}
	return value.(map[string]any)
}

// misspelt returns the setting with a letter of its last key dropped, doubled or moved.
func (s setting) misspelt(random *rand.Rand) setting {
	name := s.path[len(s.path)-1]
	i := random.IntN(len(name))
	slips := []string{name[:i] + name[i:i+1] + name[i:]}
	if i > 0 {
		slips = append(slips, name[:i]+name[i+1:], name[:i-1]+name[i:i+1]+name[i-1:i]+name[i+1:])
	}
	if s.value == nil {
		s.value = "set"
	}
	return setting{s.path[:len(s.path)-1].Child(slips[random.IntN(len(slips))]), s.value}
}

// switchesOn returns values that turn on the switches of each map around a key.
func switchesOn(all []setting, path yamlnode.Path) map[string]any {
	values := map[string]any{}
	for _, s := range all {
		parent, name := s.path[:len(s.path)-1], s.path[len(s.path)-1]
		if s.value == false && (name == "enabled" || name == "create") && path.HasPrefix(parent...) {
			values = loader.MergeMaps(values, setting{s.path, true}.asValues())
		}
	}
	return values
}

// tally counts misspelt keys. One is held back if the chart ignores it only until the switches around it are on.
type tally struct{ drawn, heldBack, ignored, errors, rightHints, notes int }

func TestMisspeltKeysAreErrors(t *testing.T) {
	var total tally
	for _, dir := range harness.BroadSet(t) {
		misspellKeys(t, dir, &total)
	}
	t.Logf("%+v", total)
	if total.errors*100 < total.ignored*90 {
		t.Errorf("only %d of %d are errors", total.errors, total.ignored)
	}
}

// drawSlips returns misspelt settings, by the path of the key that was meant. The seed is the chart's name.
func drawSlips(name string, all []setting) map[string]setting {
	const draws = 10
	seed := fnv.New64()
	seed.Write([]byte(name))
	random := rand.New(rand.NewPCG(1, seed.Sum64()))
	slips := map[string]setting{}
	for range draws {
		original := all[random.IntN(len(all))]
		slip := original.misspelt(random)
		if !slices.ContainsFunc(all, func(s setting) bool { return slices.Equal(s.path, slip.path) }) {
			slips[original.path.String()] = slip
		}
	}
	return slips
}

func misspellKeys(t *testing.T, dir string, total *tally) {
	c, name := load(t, dir), filepath.Base(dir)
	text, all := textOf(t, c), settings(c.Values, nil)
	baseline := text(nil)
	if baseline == nil || len(all) == 0 {
		return // its defaults do not render
	}
	slips, values := drawSlips(name, all), map[string]any{}
	for _, slip := range slips {
		values = loader.MergeMaps(values, slip.asValues())
	}
	asJSON, _ := json.Marshal(values)
	// Without the schema, which would catch some of them itself.
	found := unusedValues(t, dir, "skipSchemaValidation: true\nvalues: "+string(asJSON))
	for meant, slip := range slips {
		total.drawn++
		f, reported := found[slip.path.String()]
		isError := reported && f.Severity == finding.Error
		hasEffect, switches := !maps.Equal(text(slip.asValues()), baseline), switchesOn(all, slip.path)
		if !hasEffect && len(switches) > 0 && !maps.Equal(text(loader.MergeMaps(switches, slip.asValues())), text(switches)) {
			hasEffect = true
			total.heldBack++
		}
		if hasEffect {
			if isError {
				t.Errorf("%s: false error: %s", name, f.Message)
			}
			continue
		}
		total.ignored++
		switch {
		case isError:
			total.errors++
			if strings.Contains(f.Message, "did you mean "+meant+"?") {
				total.rightHints++
			}
		case reported:
			total.notes++
			t.Logf("%s: only a note: %s", name, f.Message)
		default:
			t.Logf("%s: not reported: %s", name, slip.path)
		}
	}
}

// TestKeysThatAreNeverReadChangeNothing puts every default key through the analysis, with no render to back it up.
func TestKeysThatAreNeverReadChangeNothing(t *testing.T) {
	version, _ := common.ParseKubeVersion(engine.DefaultKubeVersion)
	for _, dir := range harness.BroadSet(t) {
		c := load(t, dir)
		release, findings := engine.Prepare(c, engine.Options{KubeVersion: *version, SkipSchemaValidation: true})
		if findings.Failed() {
			continue
		}
		own := maps.Clone(c.Values)
		delete(own, common.GlobalKey)
		for _, dependency := range c.Metadata.Dependencies {
			delete(own, dependency.Name)
			delete(own, dependency.Alias)
		}
		root := keyTree(own)
		reads.Trace(release.Chart(), nil, root, nil)
		never, altered := neverRead(root, own, nil), map[string]any{}
		for _, path := range never {
			altered = loader.MergeMaps(altered, setting{path, "altered"}.asValues())
		}
		t.Logf("%s: %v", filepath.Base(dir), never)
		if text := textOf(t, c); !maps.Equal(text(nil), text(altered)) {
			t.Errorf("%s reads one of %v", dir, never)
		}
	}
}

func keyTree(value any) *reads.Key {
	key := &reads.Key{Children: map[string]*reads.Key{}}
	inner, _ := value.(map[string]any)
	for name, child := range inner {
		key.Children[name] = keyTree(child)
	}
	return key
}

func neverRead(key *reads.Key, value any, path yamlnode.Path) []yamlnode.Path {
	if key.PassedThrough != reads.Never {
		return nil
	}
	if len(path) > 0 && key.Read == reads.Never {
		return []yamlnode.Path{path}
	}
	var paths []yamlnode.Path
	inner, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(inner)) {
		paths = append(paths, neverRead(key.Children[name], inner[name], path.Child(name))...)
	}
	return paths
}
