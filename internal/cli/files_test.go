package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
)

// secretApp returns the files of a package in a folder, whose chart generates the Secret with this name.
func secretApp(folder, name string) map[string]string {
	return map[string]string{
		folder + "/render.yaml":            configText("RenderHelm", name, "{chart: {source: chart}}"),
		folder + "/chart/Chart.yaml":       "{apiVersion: v2, name: app, version: 1.0.0}",
		folder + "/chart/templates/a.yaml": objectText("Secret", name) + "stringData: {token: {{ randAlpha 20 }} }\n",
	}
}

// tokenIn returns the generated value in a Secret's file.
func tokenIn(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	token := regexp.MustCompile(`token: \w{20}`).Find(text)
	if err != nil || token == nil {
		t.Fatalf("%s has no token: %v", file, err)
	}
	return string(token)
}

func rename(t *testing.T, from, to string) {
	t.Helper()
	if err := os.Rename(from, to); err != nil {
		t.Fatal(err)
	}
}

func TestAnOutputFolderKnowsItsPackage(t *testing.T) {
	for marker, prefix := range map[string]string{".git/HEAD": "/", "no-repository": "../"} {
		t.Run(marker, func(t *testing.T) {
			t.Chdir(fntest.Folder(t, map[string]string{marker: ""}))
			for folder, name := range map[string]string{"shop": "shop", "copy": "shop", "blog": "blog"} {
				fntest.Write(t, ".", secretApp(folder, name))
			}
			fntest.Write(t, "blog", map[string]string{"chart/Chart.yaml": "{apiVersion: v2, name: blog, version: 1.0.0}"})
			p := vendorPackage{t}
			refusal := func(name string) string {
				return "lastmile: out holds the output of the package " + prefix + "shop, and this is " + prefix + name + "; choose another folder, or if the package has moved, correct spec.package in .lastmile-record"
			}
			p.run("render -q shop --output out", 0)
			token := tokenIn(t, "out/secret_shop.yaml")
			p.fails("render blog --output out", refusal("blog"))
			p.fails("render copy --output out", refusal("copy"))

			rename(t, "shop", "store")
			p.fails("render -q blog --output out", "lastmile: warning: no RenderHelm config is named shop any more, so its objects and their generated values leave the output folder", refusal("blog"))
			p.run("render store --output out", 0, "lastmile: out: files written: 1, removed: 0")
			if tokenIn(t, "out/secret_shop.yaml") != token {
				t.Error("the package that moved has a new token")
			}
		})
	}
}

func TestTwoRepositoriesCannotShareAnOutputFolder(t *testing.T) {
	t.Chdir(fntest.Folder(t, map[string]string{"a/.git": "", "b/.git": ""}))
	for _, name := range []string{"a", "b"} {
		fntest.Write(t, name, map[string]string{"m.yaml": configText("Mutate", "m", "{}"), "pod.yaml": objectText("Pod", name)})
	}
	p := vendorPackage{t}
	p.run("render -q a --output out", 0)
	p.run("render -q a --output out", 0)
	p.fails("render -q b --output out", "lastmile: out holds the output of a package that has no object in common with this one; choose another folder, or delete it")
}

func TestGeneratedValuesSurviveAChangeBetweenWriteAndOutput(t *testing.T) {
	for _, commands := range [][]string{{"--write", "--output out"}, {"--output out", "--write"}} {
		t.Run(commands[0], func(t *testing.T) {
			t.Chdir(fntest.Folder(t, map[string]string{".git/HEAD": ""}))
			fntest.Write(t, ".", secretApp("shop", "shop"))
			p := vendorPackage{t}
			p.run("render -q shop "+commands[0], 0)
			p.run("render -q shop "+commands[1], 0)
			if tokenIn(t, "out/secret_shop.yaml") != tokenIn(t, "shop/rendered/shop/secret_shop.yaml") {
				t.Error("the tokens differ")
			}
			p.run("render -q shop --env other --output other", 0)
			if tokenIn(t, "out/secret_shop.yaml") == tokenIn(t, "other/secret_shop.yaml") {
				t.Error("another environment has the same token")
			}
		})
	}
}

func newValuesWarning(secret, release string) string {
	return "render-helm: warning: Secret " + secret + ": the generated values are new, and not those that " + release +
		".output.yaml says an output folder was given before; if those are live, put that folder in place of this one"
}

func TestWriteDoesNotChooseAmongOutputFolders(t *testing.T) {
	p := inSecretPackage(t, nil)
	p.run("render -q --output a", 0)
	p.run("render -q --output b", 0, newValuesWarning("s", "shop"))
	p.fails("render -q --write", "lastmile: the generated values of Secret s are in several output folders: a, b; leave only the one whose values are live")
}

func TestWriteKeepsTheTextOfAPatchedFile(t *testing.T) {
	files := map[string]string{
		"a.yaml": "# licence\n---\napiVersion: v1\nkind: Pod\nmetadata:\n    name: a\nspec:\n    priority: 1 # why\n---\n# disabled for now\n",
		"b.json": "{\n    \"kind\": \"List\", \"apiVersion\": \"v1\",\n    \"items\": [\n        {\"kind\": \"Pod\", \"apiVersion\": \"v1\", \"metadata\": {\"name\": \"b\"}, \"spec\": {\"priority\": 1}},\n" +
			"        {\"kind\": \"Service\", \"apiVersion\": \"v1\", \"metadata\": {\"name\": \"b\"}}\n    ]\n}\n",
		"m.yaml": configText("Mutate", "m", "{mutations: {a: {match: {kind: Pod}, merge: {spec: {priority: 2}}}}}"),
	}
	t.Chdir(fntest.Folder(t, files))
	vendorPackage{t}.run("render -q --write", 0)
	now := fntest.Snapshot(t, ".")
	for _, name := range []string{"a.yaml", "b.json"} {
		if want := strings.Replace(files[name], ": 1", ": 2", 1); now[name] != want {
			t.Errorf("%s became\n%s", name, now[name])
		}
	}
}

func TestAChartInThePackagesOwnFolderRendersTheSameAgain(t *testing.T) {
	t.Chdir(fntest.Folder(t, map[string]string{
		"render.yaml": configText("RenderHelm", "shop", "{chart: {source: .}, outputPath: deploy}"), ".krmignore": "templates/\n",
		"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "files/a.yaml": "a: b",
		"templates/a.yaml": objectText("ConfigMap", "c") + `data: {files: {{ (.Files.Glob "**.yaml").AsConfig | quote }} }`,
	}))
	p := vendorPackage{t}
	p.run("render -q --write", 0)
	p.run("render -q --output out", 0)
	p.run("render --write", 0, "lastmile: .: files written: 0, removed: 0")
	p.run("render --output out", 0, "lastmile: out: files written: 0, removed: 0")
	if got := fntest.Objects(t, p.run("render", 0))[0].Text("data", "files"); got != "a.yaml: 'a: b'" {
		t.Errorf("the chart's files are %q", got)
	}
}

func TestAnEditAfterAnInterruptedWriteStays(t *testing.T) {
	pod := func(name, spec string) string { return objectText("Pod", name) + "spec: {" + spec + "}\n" }
	change := func(name string) string {
		return fmt.Sprintf(`{"path": "%s.yaml", "before": "%x", "after": "%x"}`, name, sha256.Sum256([]byte(pod(name, "priority: 1"))), sha256.Sum256([]byte(pod(name, "priority: 2"))))
	}
	// The write died after it had moved a.yaml, and b.yaml was edited since.
	t.Chdir(fntest.Folder(t, map[string]string{
		"m.yaml": configText("Mutate", "m", "{mutations: {a: {match: {kind: Pod}, merge: {spec: {priority: 2}}}}}"),
		"a.yaml": pod("a", "priority: 2"), "b.yaml": pod("b", "priority: 1, hostname: mine"),
		".lastmile-staging-1": pod("b", "priority: 2"), ".lastmile-staging/journal": "[" + change("a") + "," + change("b") + "]",
	}))
	p := vendorPackage{t}
	p.fails("render", "lastmile: a write to . was interrupted; run that command again to complete it")
	p.run("render -q --write", 0, "lastmile: warning: an interrupted write is now complete, but for what had changed since and was left as it is: b.yaml")
	if got := fntest.Snapshot(t, "."); got["b.yaml"] != pod("b", "priority: 2, hostname: mine") || got[".lastmile-staging-1"] != "" {
		t.Errorf("got %q", got)
	}
}
