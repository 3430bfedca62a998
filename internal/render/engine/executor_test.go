package engine

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/lastmile-fn/lastmile/internal/fn"
)

func with(funcs template.FuncMap) Funcs { return func() template.FuncMap { return funcs } }

// chartOf takes names and texts of templates in turn.
func chartOf(name string, templates ...string) *chart.Chart {
	c := &chart.Chart{Metadata: &chart.Metadata{Name: name, Version: "1.0.0"}}
	for i := 0; i < len(templates); i += 2 {
		c.Templates = append(c.Templates, &common.File{Name: "templates/" + templates[i], Data: []byte(templates[i+1])})
	}
	return c
}

func TestARepeatedRenderHasHelmsOrderAndScopesAndRemembersNothing(t *testing.T) {
	const report = `{{ .Template.Name }} {{ .Template.BasePath }} {{ .Chart.Name }} {{ keys .Subcharts }} {{ .Values.none }} {{ include "name" . }} ` +
		`{{ .Values.seen }}{{ $_ := set .Values "seen" (print .Values.seen .Template.Name) }}`
	root := chartOf("demo", "a.yaml", report, "b.yaml", report, "deep/er/est/c.yaml", report, "empty.yaml", "", "_a.tpl", `{{ define "name" }}root{{ end }}`,
		"tpl.yaml", `{{ tpl "{{ define \"name\" }}inner{{ end }}{{ include \"name\" . }}" . }} {{ include (print .Template.BasePath "/b.yaml") . }}`)
	root.AddDependency(chartOf("sub", "a/b/c/d/e.yaml", `{{ .Template.Name }} {{ .Chart.Name }} {{ include "name" . }}`, "_a.tpl", `{{ define "name" }}sub{{ end }}`))
	sameAsHelm(t, root)
}

func TestAFailedRenderHasHelmsMessage(t *testing.T) {
	for _, text := range []string{
		`{{ if }}`, `{{ unknown }}`, `{{ executeParsed . }}`, "\n" + `{{ fail "why" }}`, `{{ required "why" .Values.a }}`, `{{ .Values.a.b }}`,
		`{{ include "none" . }}`, `{{ define "a" }}{{ index . 1 }}{{ end }}{{ include "a" . }}`, `{{ tpl "{{ fail 1 }}" . }}`,
	} {
		c := chartOf("demo", "a.yaml", text, "b.yaml", "")
		_, want := engine.Render(c, common.Values{"Values": common.Values{}})
		release, _ := Prepare(c, Options{})
		for range 2 {
			if got := release.Render(t.Context(), with(nil)).Findings; len(got) != 1 || want == nil || got[0].Message != want.Error() {
				t.Errorf("%s: got %v, want %v", text, got, want)
			}
		}
	}
}

func TestARenderThatFailsOnlyOnceStillFails(t *testing.T) {
	calls := 0
	now := func() int { calls++; return calls }
	output := prepare(t, `{{ if eq now 1 }}{{ fail "unlucky" }}{{ end }}`, nil, Options{}).Render(t.Context(), with(template.FuncMap{"now": now}))
	if len(output.Findings) != 1 || output.Findings[0].Message != errFailsByChance.Error() {
		t.Errorf("got %v", output.Findings)
	}
}

func TestEachRenderCallsItsOwnFunctions(t *testing.T) {
	release := prepare(t, `{{ now }} {{ keys "a" "b" }} {{ tpl "{{ now }}" . }}`, nil, Options{})
	var renders sync.WaitGroup
	for i := range 8 {
		renders.Go(func() {
			for round := range 20 {
				own := fmt.Sprint(i, "-", round)
				files := release.RenderText(t.Context(), with(template.FuncMap{
					"now":  func() string { return own },
					"keys": func(parts ...string) string { return strings.Join(parts, own) },
				}))
				if got, want := files["demo/templates/a.yaml"], own+" a"+own+"b "+own; got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			}
		})
	}
	renders.Wait()
	if got := release.RenderText(t.Context(), with(template.FuncMap{"keys": func(...string) string { return "" }})); !strings.Contains(got["demo/templates/a.yaml"], ":") {
		t.Errorf("a render that leaves now to Helm got %q", got)
	}
}

func TestEnvironmentsShareParsedTemplatesOnlyIfTheyHaveTheSame(t *testing.T) {
	withOptionalSubchart := func(says string) *chart.Chart {
		c := chartOf("demo", "a.yaml", says+` {{ include "name" . }}`)
		c.Metadata.Dependencies = []*chart.Dependency{{Name: "a", Version: "1.0.0", Condition: "a.enabled"}, {Name: "b", Version: "1.0.0"}}
		c.AddDependency(chartOf("a", "_a.tpl", `{{ define "name" }}a{{ end }}`), chartOf("b", "_a.tpl", `{{ define "name" }}b{{ end }}`))
		return c
	}
	memo, one, two := &fn.Memo{}, withOptionalSubchart("one"), withOptionalSubchart("two")
	pools := map[*executors]bool{}
	for _, c := range []struct {
		chart   *chart.Chart
		enabled bool
		want    string
	}{{one, true, "one a"}, {one, false, "one b"}, {two, false, "two b"}, {one, true, "one a"}} {
		release, _ := Prepare(c.chart, Options{Memo: memo, Values: map[string]any{"a": map[string]any{"enabled": c.enabled}}})
		pools[release.executors] = true
		if got := release.RenderText(t.Context(), with(nil))["demo/templates/a.yaml"]; got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	if len(pools) != 3 {
		t.Errorf("%d sets of templates were parsed", len(pools))
	}
}

func TestASecondRenderParsesNothing(t *testing.T) {
	const actions = 20_000
	release := prepare(t, "{{ if false }}"+strings.Repeat("{{ .a }}", actions)+"{{ end }}", nil, Options{})
	if allocations := testing.AllocsPerRun(1, func() { release.RenderText(t.Context(), with(nil)) }); allocations > actions {
		t.Errorf("it made %v allocations", allocations)
	}
}

func TestAnExecutorEndsOnceNothingCanUseIt(t *testing.T) {
	executed := false
	funcs := template.FuncMap{"now": func() bool { executed = true; return true }}
	results := startExecutor(chartOf("demo", "a.yaml", "{{ now }}"), nil, func(template.FuncMap) template.FuncMap { return funcs }).results
	for range 1000 {
		runtime.GC()
		select {
		case <-results:
			if executed {
				t.Error("Helm went on to the chart's templates")
			}
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
	t.Error("its render is still open")
}
