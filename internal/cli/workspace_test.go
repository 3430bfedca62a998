package cli_test

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/render/source/cache"
)

const threeEnvironments = "{packages: [apps/*], environments: [dev, staging, prod], output: 'deploy/${env}/${package}'}"

// plainApp returns the files of apps/NAME, whose RenderHelm has these settings and whose chart prints its values.
func plainApp(name, settings string) map[string]string {
	return map[string]string{
		"apps/" + name + "/render.yaml":            configText("RenderHelm", name, "{chart: {source: chart}, "+settings+"}"),
		"apps/" + name + "/chart/Chart.yaml":       "{apiVersion: v2, name: app, version: 1.0.0}",
		"apps/" + name + "/chart/templates/a.yaml": objectText("ConfigMap", name) + "data: {values: {{ toJson .Values | quote }} }\n",
	}
}

// inWorkspace makes the working folder a workspace with this spec and these files.
func inWorkspace(t *testing.T, spec string, files ...map[string]string) vendorPackage {
	t.Setenv(cache.Variable, t.TempDir())
	t.Chdir(fntest.Folder(t, map[string]string{"lastmile.yaml": configText("Workspace", "platform", spec)}))
	for _, some := range files {
		fntest.Write(t, ".", some)
	}
	return vendorPackage{t}
}

func removeAll(t *testing.T, name string) {
	t.Helper()
	if err := os.RemoveAll(name); err != nil {
		t.Fatal(err)
	}
}

func TestAWorkspaceStoresWhatOutputWouldOnAnyNumberOfCores(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, plainApp("blog", ""), plainApp("shop", "environments: {dev: {values: {size: 1}}, prod: {values: {size: 9}}}"), map[string]string{
		"apps/README.md":        "no package",
		"policy/mutate.yaml":    configText("Mutate", "policy", "{mutations: {team: {match: {kind: ConfigMap}, merge: {metadata: {labels: {team: a}}}}}}"),
		"apps/shop/mutate.yaml": configText("Mutate", "shop", "{include: [../../policy/mutate.yaml]}"),
	})
	for _, job := range []string{"dev/blog", "staging/blog", "prod/blog", "dev/shop", "prod/shop"} {
		env, name, _ := strings.Cut(job, "/")
		p.run(fmt.Sprintf("render -q apps/%s --env %s --output one-by-one/%s", name, env, job), 0)
	}
	want := fntest.Snapshot(t, "one-by-one")
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 2, 16} {
		runtime.GOMAXPROCS(cores)
		removeAll(t, "deploy")
		p.run("render --write", 0, "apps/shop:", "  mutate: info: mutation team: matched 1 (ConfigMap shop), changed 1", "lastmile: .: outputs: 5, files written: 10, removed: 0")
		if got := fntest.Snapshot(t, "deploy"); !maps.Equal(got, want) {
			t.Errorf("on %d cores got %q, want %q", cores, got, want)
		}
	}
}

func TestAFailingPackageLeavesEveryOutputAndHidesNoOther(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, plainApp("a", ""), plainApp("b", ""), plainApp("gone", ""))
	p.run("render -q --write", 0)
	removeAll(t, "apps/gone")
	for _, files := range []map[string]string{
		plainApp("a", "values: {changed: true}"), plainApp("new", ""), plainApp("b", "namespac: b"),
		plainApp("c", "environments: {dev: {}, staging: {namespace: A}, prod: {namespace: A}, qa: {}}"), plainApp("d", "environments: {dev: {}, prd: {}}"),
	} {
		fntest.Write(t, ".", files)
	}
	said := []string{
		"apps/b:", `  render-helm: RenderHelm b: spec.namespac: unknown key; did you mean "namespace"?`,
		"apps/c:",
		`  [staging, prod] render-helm: RenderHelm c: spec.namespace: "A" is not a namespace's name; use at most 63 lower-case letters, digits and dashes`,
		"apps/d:", `  lastmile: warning: the package lists the environment "prd" and lastmile.yaml does not, so it is not rendered; did you mean "prod"?`,
	}
	p.fails("render --write", append(said, "lastmile: nothing was written")...)
	if _, err := os.Stat("deploy/dev/new"); err == nil {
		t.Error("the failed run left a folder")
	}
	if printed := p.run("render", 1, said...); printed != "" {
		t.Errorf("a failed render printed %s", printed)
	}
}

func TestOutputsThatAreGoneAreRemovedAndOtherFilesStay(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, plainApp("a", ""), plainApp("b", ""), map[string]string{"deploy/dev/b/mine.yaml": "mine", "deploy/dev/other/pod.yaml": "mine"})
	p.run("render -q --write", 0)
	p.run("render -q apps/a --env dev --output deploy/dev/by-hand", 0)
	p.run("render -q apps/a --env dev --output deploy/scratch/a", 0)
	removeAll(t, "apps/b")
	p.run("render --write --package a", 0, "lastmile: .: outputs: 3, files written: 0, removed: 0")
	p.run("render --write --env prod", 0, "lastmile: deploy/prod/b is removed, since its package or environment is gone", "lastmile: .: outputs: 1, files written: 0, removed: 2")
	fntest.Write(t, ".", map[string]string{"lastmile.yaml": configText("Workspace", "platform", strings.Replace(threeEnvironments, "staging, ", "", 1))})
	p.run("render -q --write", 0)
	p.hasFiles("deploy", "dev/a/.lastmile-record", "dev/a/configmap_a.yaml", "dev/b/mine.yaml", "dev/by-hand/.lastmile-record", "dev/by-hand/configmap_a.yaml",
		"dev/other/pod.yaml", "prod/a/.lastmile-record", "prod/a/configmap_a.yaml", "scratch/a/.lastmile-record", "scratch/a/configmap_a.yaml")
	if _, err := os.Stat("deploy/staging"); err == nil {
		t.Error("the environment's folder is still there")
	}
}

func TestAnEnvironmentThatABrokenIncludeListsIsNotTakenForGone(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, plainApp("a", "include: [../../prod.yaml], environments: {dev: {}}"), map[string]string{"prod.yaml": configText("RenderHelm", "prod", "{environments: {prod: {}}}")})
	p.run("render -q --write", 0)
	removeAll(t, "prod.yaml")
	p.fails("render --write --env prod", "apps/a:", `  render-helm: RenderHelm a: spec.include[0]: cannot read "../../prod.yaml": no such file or directory`,
		`  render-helm: RenderHelm a: there is no environment "prod", only dev`, "lastmile: nothing was written")
}

func TestGeneratedValuesFollowARenamedPackageOrOutput(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, secretApp("apps/shop", "shop"))
	p.run("render -q --write", 0)
	token := tokenIn(t, "deploy/prod/shop/secret_shop.yaml")
	rename(t, "apps/shop", "apps/store")
	p.run("render --write --env prod", 0, "apps/store:", "  lastmile: info: generated values are taken over from deploy/prod/shop",
		"lastmile: deploy/prod/shop is removed, since its package or environment is gone", "lastmile: .: outputs: 1, files written: 2, removed: 2")
	fntest.Write(t, ".", map[string]string{"lastmile.yaml": configText("Workspace", "platform", strings.Replace(threeEnvironments, "deploy", "clusters", 1))})
	fntest.Write(t, ".", secretApp("apps/twin", "shop"))
	p.run("render -q --write --env prod", 0)
	if tokenIn(t, "clusters/prod/store/secret_shop.yaml") != token || tokenIn(t, "clusters/prod/twin/secret_shop.yaml") == token {
		t.Error("the token did not follow its package, and that alone")
	}
	if printed := p.run("render -q --env prod --package store", 0); !strings.HasPrefix(printed, "---\n# \"apps/store (prod)\"\n") || !strings.Contains(printed, token) {
		t.Errorf("printing gives\n%s", printed)
	}
}

func TestRenamingAPackageAndItsConfigIsRefused(t *testing.T) {
	p := inWorkspace(t, "{packages: [apps/*], output: 'deploy/${package}'}", secretApp("apps/shop", "shop"))
	p.run("render -q --write", 0)
	rename(t, "apps/shop", "apps/store")
	fntest.Write(t, ".", map[string]string{"apps/store/render.yaml": configText("RenderHelm", "store", "{chart: {source: chart}}")})
	p.fails("render --write", "apps/store:",
		"  lastmile: no RenderHelm config is named shop any more, and another would give its Secrets new generated values; restore its name and folder, or to accept new values delete from the output folder: secret_shop.yaml",
		"  lastmile: the output folder that holds the earlier generated values is deploy/shop", "lastmile: nothing was written")
	removeAll(t, "deploy/shop/secret_shop.yaml")
	p.run("render -q --write", 0)
	p.hasFiles("deploy", "store/.lastmile-record", "store/secret_shop.yaml")
}

func TestAWriteRestoresAStorageRecordThatDiffDoesNotMiss(t *testing.T) {
	const file = "apps/shop/shop.output.yaml"
	p := inWorkspace(t, threeEnvironments, secretApp("apps/shop", "shop"))
	p.run("render -q --write", 0)
	want := fntest.Snapshot(t, ".")[file]
	removeAll(t, file)
	p.run("diff -q", 0) // which must not leave a hit in the cache
	p.run("render -q --write", 0)
	if got := fntest.Snapshot(t, ".")[file]; got != want || !strings.HasSuffix(got, "  - dev\n  - prod\n  - staging\n") {
		t.Errorf("the record was\n%s\nand is\n%s", want, got)
	}
}

func TestAWorkspaceWithoutOutputUpdatesEachPackage(t *testing.T) {
	p := inWorkspace(t, "{packages: [apps/*]}", plainApp("a", ""), plainApp("b", ""))
	p.run("render --write --package apps/b/", 0, "lastmile: .: outputs: 1, files written: 2, removed: 0")
	p.run("render --write", 0, "lastmile: .: outputs: 2, files written: 2, removed: 0")
	p.run("render --write apps/a", 0, "lastmile: apps/a: files written: 0, removed: 0")
}

func TestWorkspaceRefusals(t *testing.T) {
	for _, c := range []struct{ spec, flags, want string }{
		{threeEnvironments, "--env prd", `--env: lastmile.yaml lists no environment "prd"; did you mean "prod"?`},
		{threeEnvironments, "--package shp", `--package: lastmile.yaml lists no package "shp"; did you mean "shop"?`},
		{threeEnvironments, "--package shop --env prod", "apps/shop does not list the environment prod"},
		{threeEnvironments, "--output out", "--output is for one package; in a workspace, --write stores each where lastmile.yaml says"},
		{threeEnvironments, "--write --skip extras", "--skip is for looking at a render, and does not go with --write"},
		{"{packages: [ap/*]}", "", `lastmile.yaml: spec.packages: "ap/*" matches no folder`},
		{"{packages: [apps, apps/shop]}", "", "lastmile.yaml: spec.packages: apps/shop is inside apps, which renders it too; list only one of them"},
		{"{packages: ['*/shop'], output: 'out/${package}'}", "", "lastmile.yaml: spec.output: both apps/shop and more/shop would be stored in out/shop; put ${package} in the path, and give each package's folder a name of its own"},
	} {
		t.Run(c.want, func(t *testing.T) {
			inWorkspace(t, c.spec, plainApp("shop", "environments: {dev: {}}"), map[string]string{"more/shop/a": ""}).fails("render "+c.flags, "lastmile: "+c.want)
		})
	}
}

func TestTheCacheIsTheUsersAndNoCacheLeavesItAlone(t *testing.T) {
	p := inWorkspace(t, threeEnvironments, secretApp("apps/shop", "shop"))
	p.run("render -q --write", 0)
	before := fntest.Snapshot(t, ".")
	p.run("render -q --write --no-cache", 0)
	p.hasFiles(os.Getenv(cache.Variable))
	p.run("render -q --write", 0)
	entries, token := fntest.Snapshot(t, os.Getenv(cache.Variable)), tokenIn(t, "deploy/prod/shop/secret_shop.yaml")
	if len(entries) != 3 || strings.Contains(fmt.Sprint(entries), strings.TrimPrefix(token, "token: ")) || !maps.Equal(before, fntest.Snapshot(t, ".")) {
		t.Errorf("the cache has %q", entries)
	}
}
