package engine

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
)

func TestVersionsFollowGoMod(t *testing.T) {
	goMod, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	minor := strings.Split(DefaultKubeVersion, ".")[1]
	for _, requirement := range []string{"helm.sh/helm/v4 " + HelmVersion, "k8s.io/client-go v0." + minor + "."} {
		if !strings.Contains(string(goMod), requirement) {
			t.Errorf("go.mod does not have %s", requirement)
		}
	}
}

func FuzzSplitsWhereHelmDoes(f *testing.F) {
	for _, seed := range []string{"a\n---\nb", " \n---a: 1\n--- \t# c\n\n---\n---\n  b\n", "a ---\n ---\n----\n", "a\r\n---\r\nb", "", "------"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		helms := releaseutil.SplitManifests(file)
		keys := slices.Collect(maps.Keys(helms))
		sort.Sort(releaseutil.BySplitManifestsOrder(keys))
		var want []string
		for _, key := range keys {
			want = append(want, helms[key]+"\n")
		}
		if got := splitManifests(file); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	})
}

func prepare(t *testing.T, template string, schema []byte, options Options) *Release {
	t.Helper()
	release, findings := Prepare(&chart.Chart{
		Metadata: &chart.Metadata{Name: "demo"}, Schema: schema, Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(template)}},
	}, options)
	if findings.Failed() {
		t.Fatal(findings)
	}
	return release
}

func TestTemplatesPastALimitAreRefused(t *testing.T) {
	for template, want := range map[string]string{
		`{{ until 2000000000 }}`:                                          "the list would be longer than the limit of 1000000 numbers",
		`{{ untilStep 0 -2000000000 -1 }}`:                                "the list would be longer than the limit of 1000000 numbers",
		`{{ seq 2000000000 }}`:                                            "the list would be longer than the limit of 1000000 numbers",
		`{{ seq 5 2000000000 }}`:                                          "the list would be longer than the limit of 1000000 numbers",
		`{{ seq 5 2 2000000000 }}`:                                        "the list would be longer than the limit of 1000000 numbers",
		`{{ indent 20000000000 "a" }}`:                                    "the text would be larger than the limit of 128 MiB",
		`{{ nindent 100000 (repeat 100000 "\n") }}`:                       "the text would be larger than the limit of 128 MiB",
		`{{ replace "" (repeat 100000 "a") (repeat 100000 "b") }}`:        "the text would be larger than the limit of 128 MiB",
		`{{ join (repeat 100000 "a") (until 100000) }}`:                   "the text would be larger than the limit of 128 MiB",
		`{{ wrapWith 1 (repeat 100000 "a") (repeat 100000 "b") }}`:        "the text would be larger than the limit of 128 MiB",
		`{{ randAlphaNum 2000000000 }}`:                                   "the text would be larger than the limit of 128 MiB",
		`{{ $s := repeat 70000000 "a" }}{{ printf "%s%s" $s $s }}`:        "the text would be larger than the limit of 128 MiB",
		`{{ randBytes 20000000000 }}`:                                     "the text would be larger than the limit of 128 MiB",
		`{{ repeat 2000000000 "ab" }}`:                                    "the text would be larger than the limit of 128 MiB",
		`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`: "nested reference name",
	} {
		findings := prepare(t, template, nil, Options{}).Render(t.Context(), with(nil)).Findings
		if !findings.Failed() || !strings.Contains(findings[0].Message, want) {
			t.Errorf("%s: got %.300v, want %s", template, findings, want)
		}
	}
}

func TestARenderThatDoesNotEndIsStopped(t *testing.T) {
	release := prepare(t, "{{ forever }}", nil, Options{})
	release.limits.Time = time.Millisecond
	findings := release.Render(t.Context(), with(map[string]any{"forever": func() string { <-t.Context().Done(); return "" }})).Findings
	if want := "stopped at the time limit of 1ms; look for a template that loops or calls itself without end"; len(findings) != 1 || findings[0].Message != want {
		t.Errorf("got %v", findings)
	}
}

func TestAVendoredChartsSchemaMakesNoRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }))
	defer server.Close()
	findings := prepare(t, "", []byte(`{"$ref": "`+server.URL+`/a.json"}`), Options{Offline: true}).Render(t.Context(), with(nil)).Findings
	want := "chart demo: values.schema.json refers to " + server.URL + "/a.json: a vendored chart renders without the network; set skipSchemaValidation: true"
	if len(findings) != 1 || findings[0].Message != want {
		t.Errorf("got %v", findings)
	}
}

func TestOutputPastTheLimitIsRefused(t *testing.T) {
	half := strings.Repeat("a", maxOutputBytes/2)
	if err := checkOutputSize(map[string]string{"a": half, "b": half}); err != nil {
		t.Error(err)
	}
	if err := checkOutputSize(map[string]string{"a": half, "b": half, "c": "c"}); err == nil || err.Error() != "the chart's output is larger than the limit of 128 MiB" {
		t.Errorf("got %v", err)
	}
}

func TestPrepareLeavesTheChartAsItIs(t *testing.T) {
	c := &chart.Chart{Metadata: &chart.Metadata{Name: "demo", Dependencies: []*chart.Dependency{{Name: "sub", Version: "1.0.0", Alias: "db", Condition: "db.enabled"}}}}
	c.AddDependency(&chart.Chart{Metadata: &chart.Metadata{Name: "sub", Version: "1.0.0"}})
	for i, enabled := range []bool{false, true} {
		release, findings := Prepare(c, Options{Values: map[string]any{"db": map[string]any{"enabled": enabled}}})
		if findings.Failed() || len(release.Chart().Dependencies()) != i {
			t.Fatalf("enabled: %v: %v", enabled, findings)
		}
	}
	if c.Metadata.Dependencies[0].Name != "sub" || c.Dependencies()[0].Name() != "sub" || c.Dependencies()[0].Parent() != c {
		t.Error("the chart was modified")
	}
}

func TestEachRenderReportsItsOwnMissingAPIs(t *testing.T) {
	release := prepare(t, `{{ range until 300 }}{{ $_ := $.Capabilities.APIVersions.Has (print (group) "/v" .) }}{{ end }}`, nil, Options{})
	var renders sync.WaitGroup
	for _, group := range []string{"a", "b", "c"} {
		renders.Go(func() {
			missing := release.Render(t.Context(), with(map[string]any{"group": func() string { return group }})).MissingAPIs
			if len(missing) != 300 || missing[0] != group+"/v0" {
				t.Errorf("%s: got %v", group, missing)
			}
		})
	}
	renders.Wait()
}

func TestServedKindsFollowTheKubernetesVersion(t *testing.T) {
	for api, since := range map[string]int{
		"v1/Service": 0, "networking.k8s.io/v1/Ingress": 19, "policy/v1/PodDisruptionBudget": 21, "autoscaling/v2/HorizontalPodAutoscaler": 23,
		"apiextensions.k8s.io/v1/CustomResourceDefinition": 16, "policy/v1beta1/PodSecurityPolicy": 99, "v1/PodList": 99,
	} {
		for minor := 15; minor < 38; minor++ {
			if got := slices.Contains(ServedAPIs(common.KubeVersion{Minor: strconv.Itoa(minor)}), api); got != (minor >= since) {
				t.Errorf("%s in 1.%d: got %v", api, minor, got)
			}
		}
	}
}

// sameAsHelm renders a chart twice, for the sake of what is remembered, and compares with Helm's engine alone.
func sameAsHelm(t *testing.T, c *chart.Chart) *Release {
	t.Helper()
	want, err := engine.Render(c, common.Values{"Values": common.Values{}})
	if err != nil {
		t.Fatal(err)
	}
	release, findings := Prepare(c, Options{})
	if findings.Failed() {
		t.Fatal(findings)
	}
	for range 2 {
		if got := release.RenderText(t.Context(), with(nil)); !maps.Equal(got, want) {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
	return release
}

func TestFunctionsThatWeWrapGiveHelmsResults(t *testing.T) {
	template := `{{ toYaml nil }} {{ toYaml (list 1.5 "on" (dict "b" "<\n" "a" 1000000)) }} {{ toYaml (float64 "Inf") }}
		{{ indent 2 "a\nb" }}{{ nindent 0 "" }}{{ replace "" "-" "ab" }}{{ join "," (list 1 nil "a") }}{{ join "," "a" }}{{ wrapWith 2 "|" "abc d" }}
		{{ print 1 2 "a" nil .Values.none }}{{ println }}{{ printf "%s %03d %v" .Values.none 1 nil }}{{ .Values.none | printf "%v" }}{{ cat "a" nil 1 }}`
	for _, text := range []string{"", "null", "a: 1000000\nb: [yes, 1.0, '1']\n1: 2001-02-03", "[a]", "text", "a: .inf", "a: b: c", "a: 1\n---\nb: 2", "a: 1\na: 2"} {
		template += fmt.Sprintf(`{{ $v := fromYaml %q }}{{ printf "%%#v" $v }}{{ if $v }}{{ $_ := set $v "modified" 1 }}{{ end }}`, text)
	}
	sameAsHelm(t, &chart.Chart{Metadata: &chart.Metadata{Name: "demo"}, Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(template)}}})
}

func TestALibraryThatIsThereSeveralTimesIsParsedOnce(t *testing.T) {
	library := func(name, says string) *chart.Chart {
		return &chart.Chart{
			Metadata:  &chart.Metadata{Name: name, Type: "library"},
			Templates: []*common.File{{Name: "templates/_a.tpl", Data: []byte(`{{ define "a" }}` + says + `{{ end }}`)}},
		}
	}
	for _, says := range [][3]string{{"x", "y", "x"}, {"x", "x", "y"}, {"y", "x", "x"}} {
		root := &chart.Chart{Metadata: &chart.Metadata{Name: "demo"}, Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(`{{ include "a" . }}`)}}}
		sub := &chart.Chart{Metadata: &chart.Metadata{Name: "a"}}
		sub.AddDependency(library("common", says[0]))
		root.AddDependency(sub, library("c", says[1]), library("b", says[2]))
		files := 0
		for _, library := range librariesOf(sameAsHelm(t, root).Chart()) {
			files += len(library.Templates)
		}
		if files != 2 {
			t.Errorf("%v: %d files are parsed", says, files)
		}
	}
}
