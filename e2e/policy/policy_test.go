// Package policy_test runs examples/shared-policy.
package policy_test

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/e2e/harness"
)

func TestExample(t *testing.T) {
	result := harness.In(t, harness.Example(t, "shared-policy")).Must("lastmile", "render", "--quiet", "cache")
	cache := harness.Parse(t, result.Stdout).Find(t, "Deployment/cache")
	for path, want := range map[string]string{
		"containers 0 image":                        "mirror.example.com/docker/library/redis:8",
		"containers 0 resources requests":           "map[cpu:10m memory:4Gi]",
		"containers 0 securityContext capabilities": "map[drop:[ALL]]",
		"priorityClassName":                         "standard",
		"tolerations 0 key":                         "example.com/shared-nodes",
	} {
		if got := cache.Text(strings.Fields("spec template spec " + path)...); got != want {
			t.Errorf("%s is %q, want %q", path, got, want)
		}
	}
	if result.Stderr != "" {
		t.Errorf("it printed:\n%s", result.Stderr)
	}
}

// requiredValues is for the charts that do not render without some.
var requiredValues = map[string]string{"prometheus-postgres-exporter": "{config: {datasource: {password: for-the-test}}}"}

// counts sums up the broad set.
type counts struct {
	charts, objects int
	// The API server takes an object by server-side apply, or only by a plain create.
	applied, created int
	// A hit of the search for public registries is moved, or named by a finding. Those in CRDs are counted apart.
	hits, moved, named, inCRDs int
	suspected                  int
}

func TestBroadSet(t *testing.T) {
	charts, top, cluster := harness.BroadSet(t), harness.Example(t, "shared-policy"), harness.StartCluster(t)
	cluster.Must("kubectl", "apply", "-f", filepath.Join(top, "policy", "priorityclass.yaml"))
	cluster.Must("kubectl", "create", "namespace", "pond")
	cluster.Must("kubectl", "create", "serviceaccount", "default", "--namespace=pond")
	var total counts
	for _, chart := range charts {
		t.Run(filepath.Base(chart), func(t *testing.T) {
			before, after := renderTwice(t, top, chart)
			objectsBefore, objects := harness.Parse(t, before.Stdout), harness.Parse(t, after.Stdout)
			if !slices.Equal(objectsBefore.Keys(), objects.Keys()) {
				t.Fatalf("the objects were %v, and are %v", objectsBefore.Keys(), objects.Keys())
			}
			for i, o := range objects {
				checkKept(t, o.Key(), map[string]any(objectsBefore[i]), map[string]any(o))
				checkImages(t, objectsBefore[i], o, after.Stderr, &total)
			}
			if strings.Contains(before.Stderr, "dangling-reference: ") {
				t.Errorf("no patch has run, and yet:\n%s", before.Stderr)
			}
			total.suspected += checkWarnings(t, before.Stderr, after.Stderr)
			checkAccepted(t, cluster, objectsBefore, objects, &total)
			total.charts++
			total.objects += len(objects)
		})
	}
	t.Logf("%+v", total)
}

// renderTwice renders a chart without the policy and with it. A stored render keeps the generated values the same.
func renderTwice(t *testing.T, top, chart string) (before, after harness.Result) {
	name, exempt := filepath.Base(chart), harness.PlainSecrets
	if name == "kuberay" {
		exempt = strings.TrimSuffix(exempt, "]") + ", {rule: api-server, match: {kind: RayCluster}, reason: the chart renders nulls}]"
	}
	sh := harness.In(t, filepath.Join(top, "app-"+name))
	harness.Copy(t, chart, filepath.Join(sh.Dir, "chart"))
	harness.Write(t, sh.Dir, map[string]string{
		".krmignore":    "chart/\n",
		"render.yaml":   config("RenderHelm", "{chart: {source: chart}, namespace: pond, kubeVersion: 1.34.0, values: "+cmp.Or(requiredValues[name], "{}")+"}"),
		"validate.yaml": config("ValidateIdentity", "{"+exempt+"}"),
	})
	before = harness.Result{Stderr: sh.Must("lastmile", "render", "--quiet", "--write").Stderr}
	for name, content := range harness.Files(t, sh.Dir) {
		if strings.HasPrefix(name, "rendered/") {
			before.Stdout += "---\n" + content
		}
	}
	harness.Write(t, sh.Dir, map[string]string{
		"mutate.yaml":   config("Mutate", "{include: [../policy/mutate.yaml]}"),
		"validate.yaml": config("ValidateIdentity", "{include: [../policy/validate.yaml], "+exempt+"}"),
	})
	return before, sh.Must("lastmile", "render", "--quiet")
}

func config(kind, spec string) string {
	return fmt.Sprintf("apiVersion: lastmile.dev/v1alpha1\nkind: %s\nmetadata:\n  name: x\n  annotations: {config.kubernetes.io/local-config: \"true\"}\nspec: %s\n", kind, spec)
}

var (
	// registry matches what starts an image's name, on the mirror or at its source.
	registry = regexp.MustCompile(`(mirror\.example\.com/\w+|docker\.io|registry\.hub\.docker\.com|quay\.io|ghcr\.io|gcr\.io|registry\.k8s\.io|` +
		`public\.ecr\.aws|ecr-public\.aws\.com|mcr\.microsoft\.com)/(library/)?`)
	publicRegistry = regexp.MustCompile(`[\w:/.-]*\b(docker\.io|hub\.docker\.com|quay\.io|ghcr\.io|gcr\.io|registry\.k8s\.io|ecr\.aws|ecr-public\.aws\.com|` +
		`mcr\.microsoft\.com|nvcr\.io|registry\.gitlab\.com|docker\.elastic\.co|pkg\.dev)\b[\w:/.@-]*`)
)

// checkKept fails for each value of the chart that is gone or changed, but for the registry of an image.
func checkKept(t *testing.T, at string, before, after any) {
	switch was := before.(type) {
	case nil:
	case map[string]any:
		now, _ := after.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(was)) {
			checkKept(t, at+"."+key, was[key], now[key])
		}
	case []any:
		now, _ := after.([]any)
		for i, item := range was {
			checkKept(t, fmt.Sprintf("%s[%d]", at, i), item, harness.Object{"list": now}.Get("list", fmt.Sprint(i)))
		}
	case string:
		now, isText := after.(string)
		if !isText || registry.ReplaceAllString(was, "") != registry.ReplaceAllString(now, "") {
			t.Errorf("%s was %.200q, and is %.200q", at, was, now)
		}
	default:
		if before != after {
			t.Errorf("%s was %v, and is %v", at, before, after)
		}
	}
}

// checkImages searches an object as text for the public registries. Each image that is left must be named by the registry rule.
func checkImages(t *testing.T, before, after harness.Object, findings string, total *counts) {
	hitsOf := func(o harness.Object) []string {
		isLink := func(hit string) bool { return strings.HasPrefix(hit, "http") }
		return slices.DeleteFunc(publicRegistry.FindAllString(plainText(o), -1), isLink)
	}
	had, left := hitsOf(before), hitsOf(after)
	if after.Text("kind") == "CustomResourceDefinition" {
		total.inCRDs += len(left) // descriptions, which checkDefaults tells from the defaults that pods would get
		checkDefaults(t, after.Key(), after.Get("spec"))
		return
	}
	total.hits += len(had)
	total.moved += len(had) - len(left)
	total.named += len(left)
	isNamed := regexp.MustCompile(`registry: ` + after.Text("kind") + ` (\S+/)?` + regexp.QuoteMeta(after.Text("metadata", "name")) + `\b`).MatchString(findings)
	for _, hit := range left {
		if !isNamed || after.Text("kind") != "Secret" && !strings.Contains(findings, hit) {
			t.Errorf("%s still has %s, and no finding names it", after.Key(), hit)
		}
	}
}

// checkDefaults fails for a default in a CRD's schema that names a public registry.
func checkDefaults(t *testing.T, crd string, schema any) {
	switch node := schema.(type) {
	case []any:
		for _, item := range node {
			checkDefaults(t, crd, item)
		}
	case map[string]any:
		if text, isText := node["default"].(string); isText && publicRegistry.MatchString(text) {
			t.Errorf("%s has the default %s", crd, text)
		}
		for _, value := range node {
			checkDefaults(t, crd, value)
		}
	}
}

// plainText returns an object as text, with a Secret's data decoded.
func plainText(o harness.Object) string {
	text := fmt.Sprint(o)
	if o.Text("kind") == "Secret" {
		data, _ := o.Get("data").(map[string]any)
		for _, value := range data {
			decoded, _ := base64.StdEncoding.DecodeString(fmt.Sprint(value)) // the API server judges that
			text += "\n" + string(decoded)
		}
	}
	return text
}

// checkWarnings allows the policy only one kind of new warning, for a suspected image, and counts those.
func checkWarnings(t *testing.T, before, after string) (suspected int) {
	// A finding also names the patches that touched its object.
	changedBy := regexp.MustCompile(`, changed by [^)]*`)
	for line := range strings.Lines(changedBy.ReplaceAllString(after, "")) {
		switch {
		case strings.Contains(before, line):
		case strings.Contains(line, "warning: registry: "):
			suspected++
			t.Log(line)
		default:
			t.Errorf("the policy causes: %s", line)
		}
	}
	return suspected
}
