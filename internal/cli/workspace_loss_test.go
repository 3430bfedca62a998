package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
)

const (
	devAndProd     = "{packages: [apps/*], environments: [dev, prod], output: 'deploy/${env}/${package}'}"
	nothingWritten = "lastmile: nothing was written"
	prodSecret     = "deploy/prod/db/secret_db.yaml"
)

// inStoredWorkspace stores apps/db, whose Secret is named after the release, and returns the token of prod.
func inStoredWorkspace(t *testing.T) (vendorPackage, string) {
	p := inWorkspace(t, devAndProd, plainApp("blog", ""), secretApp("apps/db", "db"), map[string]string{
		"apps/db/chart/Chart.yaml":       "{apiVersion: v2, name: database, version: 1.0.0}",
		"apps/db/chart/templates/a.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}\nstringData: {token: {{ randAlpha 20 }} }\n",
	})
	p.run("render -q --write", 0)
	return p, tokenIn(t, prodSecret)
}

func configureRelease(t *testing.T, folder, name, settings string) {
	fntest.Write(t, folder, map[string]string{"render.yaml": configText("RenderHelm", name, "{chart: {source: chart}, "+settings+"}")})
}

func listEnvironments(t *testing.T, names string) {
	fntest.Write(t, ".", map[string]string{"lastmile.yaml": configText("Workspace", "platform", strings.Replace(devAndProd, "dev, prod", names, 1))})
}

func TestAPackagesOwnListDoesNotRemoveGeneratedValues(t *testing.T) {
	p, token := inStoredWorkspace(t)
	refusal := `lastmile: deploy/prod/db holds the generated values of Secret db, and would be removed because apps/db lists environments and "prod" is not among them; ` +
		"to keep it, add `prod: {}` to the package's environments; to accept the loss, delete deploy/prod/db"
	configureRelease(t, "apps/db", "db", "environments: {dev: {}}")
	p.fails("render -q --write", refusal, nothingWritten)
	configureRelease(t, "apps/db", "db", "environments: {dev: {}, prod: {}}")
	p.run("render -q --write", 0)
	if tokenIn(t, prodSecret) != token {
		t.Error("the token changed")
	}
	configureRelease(t, "apps/db", "db", "environments: {dev: {}}")
	configureRelease(t, "apps/blog", "blog", "environments: {dev: {}}") // which has nothing to lose
	removeAll(t, "deploy/prod/db")
	p.run("render -q --write", 0)
	p.hasFiles("deploy", "dev/blog/.lastmile-record", "dev/blog/configmap_blog.yaml", "dev/db/.lastmile-record", "dev/db/secret_db.yaml")
}

func TestRemovingGeneratedValuesIsAWarning(t *testing.T) {
	p, _ := inStoredWorkspace(t)
	const warning = " is removed, since its package or environment is gone, and with it the generated values of Secret db"
	listEnvironments(t, "prod")
	p.run("render -q --write", 0, "lastmile: warning: deploy/dev/db"+warning)
	removeAll(t, "apps/db")
	fntest.Write(t, ".", secretApp("apps/other-chart", "other"))
	p.run("render -q --write", 0, "lastmile: warning: deploy/prod/db"+warning)
}

func TestRenamingAnEnvironmentKeepsItsValues(t *testing.T) {
	p, token := inStoredWorkspace(t)
	listEnvironments(t, "dev, live")
	const edit = "change each `environment: prod` in its .lastmile-record to `environment: live`"
	for _, flags := range []string{"", "--env live"} {
		p.fails("render -q --write "+flags, "lastmile: deploy/prod/db is left over with the generated values of Secret db, and apps/db (live) would get new ones from the same chart; "+
			"if the environment was renamed, move that folder to deploy/live/db and "+edit+"; to accept new values, delete deploy/prod/db", nothingWritten)
	}
	if err := os.Mkdir("deploy/live", 0o755); err != nil {
		t.Fatal(err)
	}
	rename(t, "deploy/prod/db", "deploy/live/db")
	p.fails("render -q --write", "apps/db:",
		`  [live] lastmile: deploy/live/db holds the output of environment "prod"; if that was renamed, `+edit+"; or else delete the folder, with its generated values", nothingWritten)
	stored := fntest.Snapshot(t, "deploy/live/db")[".lastmile-record"]
	fntest.Write(t, "deploy/live/db", map[string]string{".lastmile-record": strings.ReplaceAll(stored, "environment: prod", "environment: live")})
	p.run("render -q --write", 0)
	if tokenIn(t, "deploy/live/db/secret_db.yaml") != token {
		t.Error("the token changed")
	}
}

func TestAnEnvironmentThatIsRenamedOnlyInTheWorkspaceKeepsItsOutput(t *testing.T) {
	p, _ := inStoredWorkspace(t)
	configureRelease(t, "apps/db", "db", "environments: {dev: {}, prod: {}}")
	listEnvironments(t, "dev, live")
	p.fails("render -q --write", `lastmile: deploy/prod/db is left over with the generated values of Secret db, and apps/db still lists "prod" while lastmile.yaml has the new environment "live"; `+
		"if that is its new name, rename it in the package too; to accept the loss, delete deploy/prod/db", nothingWritten)
	listEnvironments(t, "dev")
	p.run("render -q --write", 0, "lastmile: warning: deploy/prod/db is removed, since its package or environment is gone, and with it the generated values of Secret db")
}

func TestTwoRenamesAtOnceDoNotReplaceGeneratedValues(t *testing.T) {
	for name, settings := range map[string]string{"db": "namespace: data", "pg": ""} {
		t.Run(name, func(t *testing.T) {
			p, _ := inStoredWorkspace(t)
			rename(t, "apps/db", "apps/pg")
			configureRelease(t, "apps/pg", name, settings)
			refusal := "lastmile: deploy/ENV/db is left over with the generated values of Secret db, and apps/pg (ENV) would get new ones from the same chart; " +
				"to keep the values, make one change at a time, and render after each: rename the package's folder alone, and keep its config's name; to accept new values, delete deploy/ENV/db"
			var warning []string
			if name == "db" { // the StorageRecord has that name
				warning = []string{"apps/pg:", "  " + newValuesWarning("db", "db")}
			}
			said := slices.Concat(warning, []string{strings.ReplaceAll(refusal, "ENV", "dev"), strings.ReplaceAll(refusal, "ENV", "prod"), nothingWritten})
			for _, flags := range []string{"", "--package pg"} {
				p.fails("render -q --write "+flags, said...)
			}
			removeAll(t, "deploy/dev/db")
			removeAll(t, "deploy/prod/db")
			p.run("render -q --write", 0, warning...)
		})
	}
}

func TestRenamingAConfigAndItsSecretIsRefused(t *testing.T) {
	p, _ := inStoredWorkspace(t)
	p.run("render -q apps/db --output out", 0)
	configureRelease(t, "apps/db", "pg", "")
	refusal := "lastmile: no RenderHelm config is named db any more, and another would give its Secrets new generated values; " +
		"restore its name and folder, or to accept new values delete from the output folder: secret_db.yaml"
	p.fails("render -q --write", "apps/db:", "  "+refusal, nothingWritten)
	p.fails("render -q apps/db --output out", refusal)
}

func TestMovingAReleaseToAnotherPackageIsRefused(t *testing.T) {
	p, _ := inStoredWorkspace(t)
	removeAll(t, "apps/db/render.yaml")
	fntest.Write(t, "apps", map[string]string{
		"db/m.yaml": configText("Mutate", "m", "{}"), "db/.krmignore": "chart/\n",
		"blog/db.yaml": configText("RenderHelm", "db", "{chart: {source: ../db/chart}}"),
	})
	p.fails("render -q --write --env prod", "apps/db:",
		"  lastmile: warning: no RenderHelm config is named db any more, so its objects and their generated values leave the output folder",
		"lastmile: apps/db (prod) drops a release with generated values, and apps/blog (prod) would get new ones from the same chart; "+
			"to keep the values, leave the release in its package; to accept new ones, delete "+prodSecret, nothingWritten)
}

func TestAPackageOnItsOwnUsesItsWorkspacesOutput(t *testing.T) {
	p, token := inStoredWorkspace(t)
	top, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir("apps/db")
	p.fails("render --write", "lastmile: apps/db is a package of a workspace, which stores its output and its generated values; run `lastmile render --write --package apps/db` in "+top)
	p.fails("render", "lastmile: apps/db is a package of a workspace, which renders it for dev, prod; choose one with --env")
	for _, flags := range []string{"", "--decrypt"} {
		if printed := p.run("render -q --env prod "+flags, 0); !strings.Contains(printed, token) {
			t.Errorf("render %s prints\n%s", flags, printed)
		}
	}
	p.run("diff", 0)
}

func TestDiffDoesNotCallValuesLostThatAreTakenOver(t *testing.T) {
	for name, c := range map[string]struct {
		folder, settings string
		lost             bool
	}{
		"renamed Secret":  {"apps/db", "releaseName: main", false},
		"new namespace":   {"apps/db", "namespace: data", false},
		"renamed package": {"apps/pg", "", false},
		"both":            {"apps/pg", "releaseName: main", true},
	} {
		t.Run(name, func(t *testing.T) {
			inStoredWorkspace(t)
			if c.folder != "apps/db" {
				rename(t, "apps/db", c.folder)
			}
			configureRelease(t, c.folder, "db", c.settings)
			got := runDiff(t, "")
			if got.code != 1 || strings.Contains(got.stdout, "cannot be made again") != c.lost {
				t.Errorf("got exit %d and\n%s%s", got.code, got.stdout, got.stderr)
			}
		})
	}
}

func TestAFolderForOneEnvironmentLeavesTheWorkspacesOthersValid(t *testing.T) {
	p := inWorkspace(t, devAndProd, plainApp("a", ""), map[string]string{
		"apps/a/mutate.yaml": configText("Mutate", "a", "{extras: {path: manifests}, overlay: {path: overlay}}"), "apps/a/.krmignore": "manifests/\noverlay/\n",
		"apps/a/manifests/dev/d.yaml":           objectText("ConfigMap", "d"),
		"apps/a/overlay/dev/kustomization.yaml": "labels: [{pairs: {tier: dev}}]\n",
	})
	p.run("render -q --write", 0)
	files := p.hasFiles("deploy", "dev/a/.lastmile-record", "dev/a/configmap_a.yaml", "dev/a/configmap_d.yaml", "prod/a/.lastmile-record", "prod/a/configmap_a.yaml")
	if !strings.Contains(files["dev/a/configmap_a.yaml"], "tier: dev") || strings.Contains(files["prod/a/configmap_a.yaml"], "tier") {
		t.Errorf("the overlay is not for dev alone: %q", files)
	}
	p.run("images", 0)
	p.run("render -q --write", 0) // fills the cache
	listEnvironments(t, "prod")
	if got := invoke(t, "render -q --write", ""); got.code != 1 || !strings.Contains(got.stderr, "the folder manifests/dev is for no environment of the workspace") {
		t.Errorf("a folder for no environment gives exit %d and %s", got.code, got.stderr)
	}
}

func TestInitInAWorkspacePointsToIt(t *testing.T) {
	inWorkspace(t, devAndProd, plainApp("a", ""))
	got := invoke(t, "init apps/a/chart apps/b", "")
	if got.code != 0 || !strings.Contains(got.stderr, "then run `lastmile render --write --package apps/b` in ") {
		t.Errorf("got exit %d and %s", got.code, got.stderr)
	}
}
