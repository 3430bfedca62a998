package cli_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/cli"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
)

func configText(kind, name, spec string) string {
	return "apiVersion: lastmile.dev/v1alpha1\nkind: " + kind + "\nmetadata: {name: " + name + "}\nspec: " + spec + "\n"
}

func objectText(kind, metadata string) string {
	return "---\napiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + metadata + "}\n"
}

func kptfileText(mutator string) string {
	return "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline: {mutators: [" + mutator + "]}\n"
}

// inSecretPackage makes the working folder a package with no Kptfile, whose chart generates a Secret.
func inSecretPackage(t *testing.T, more map[string]string) vendorPackage {
	t.Chdir(t.TempDir())
	fntest.Write(t, ".", map[string]string{
		"render.yaml":       configText("RenderHelm", "shop", "{chart: {source: chart}, valuesFiles: [values.yaml], environments: {a: {}, b: {}}}"),
		"values.yaml":       "kind: not an object\n",
		"chart/Chart.yaml":  "{apiVersion: v2, name: shop, version: 1.0.0}",
		"chart/values.yaml": "kind: any\n",
		"chart/templates/all.yaml": objectText("Secret", "s") + "stringData: {token: {{ randAlpha 20 }} }\n" +
			"{{ if not .Values.less }}\n" + objectText("ConfigMap", "c") + "{{ end }}",
	})
	fntest.Write(t, ".", more)
	return vendorPackage{t}
}

func (p vendorPackage) hasFiles(dir string, want ...string) map[string]string {
	p.Helper()
	files := fntest.Snapshot(p, dir)
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		p.Errorf("%s has %q, want %q", dir, got, want)
	}
	return files
}

func TestQuickstartRendersWithOnlyGo(t *testing.T) {
	objects := fntest.Objects(t, vendorPackage{t}.run("render -q ../../examples/quickstart", 0))
	if got := fntest.Find(t, objects, "Deployment", "shop").Text("spec", "template", "spec", "containers", "0", "resources", "limits", "memory"); got != "64Mi" || len(objects) != 2 {
		t.Errorf("the limit is %q in %v", got, objects)
	}
}

func TestWriteKeepsSecretsPrunesAndLeavesTheRestAlone(t *testing.T) {
	const mine = "apiVersion:   v1\r\nkind: ConfigMap\r\nmetadata: {name: mine}\r\n"
	p := inSecretPackage(t, map[string]string{"rendered/shop/mine.yaml": mine})
	p.run("render --write", 0, "lastmile: .: files written: 3, removed: 0")
	secret := p.hasFiles("rendered/shop", "configmap_c.yaml", "mine.yaml", "secret_s.yaml")["secret_s.yaml"]
	if info, err := os.Stat("rendered/shop/secret_s.yaml"); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the Secret's file: %v, %v", info.Mode(), err)
	}
	p.run("render --write", 0, "lastmile: .: files written: 0, removed: 0")
	fntest.Write(t, ".", map[string]string{"values.yaml": "less: true"})
	p.run("render --write", 0, "lastmile: .: files written: 1, removed: 1")
	if files := p.hasFiles("rendered/shop", "mine.yaml", "secret_s.yaml"); files["secret_s.yaml"] != secret || files["mine.yaml"] != mine {
		t.Errorf("got %q", files)
	}
	if token := regexp.MustCompile(`token: \w+`).FindString(secret); !strings.Contains(p.run("render", 0), token) {
		t.Errorf("printing does not give %s", token)
	}
}

func TestOutputKeepsAFolderPerEnvironment(t *testing.T) {
	p := inSecretPackage(t, map[string]string{"mine.json": `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "mine"}}`, "out/a/README": "theirs"})
	p.run("render --env a --output out/a", 0, "lastmile: out/a: files written: 4, removed: 0")
	p.run("render --env b --output out/b", 0, "lastmile: out/b: files written: 4, removed: 0")
	p.run("render --env a --output out/a", 0, "lastmile: out/a: files written: 0, removed: 0")
	a := p.hasFiles("out/a", ".lastmile-record", "README", "configmap_c.yaml", "secret_s.yaml", "service_mine.yaml")
	if a["secret_s.yaml"] == fntest.Snapshot(t, "out/b")["secret_s.yaml"] {
		t.Error("two environments share a secret")
	}
	p.fails("render --env c --output new/c", `render-helm: RenderHelm shop: there is no environment "c", only a, b; did you mean "a"?`)
	if _, err := os.Stat("new"); err == nil {
		t.Error("a render that failed left a folder")
	}
	p.fails("render --env b --output out/a", "render-helm: the output that is there was rendered for environment a, and this render is for environment b; choose another folder, or delete that output and .lastmile-record")

	fntest.Write(t, ".", map[string]string{"render.yaml": configText("RenderHelm", "other", "{chart: {source: chart}, values: {less: true}}"), "taken/secret_s.yaml": ""})
	dropped := "lastmile: warning: no RenderHelm config is named shop any more, so its objects and their generated values leave the output folder"
	p.fails("render --env a --output out/a", "lastmile: no RenderHelm config is named shop any more, and another would give its Secrets new generated values; restore its name and folder, or to accept new values delete from the output folder: secret_s.yaml")
	if err := os.Remove("out/a/secret_s.yaml"); err != nil {
		t.Fatal(err)
	}
	p.fails("render --env b --output out/a", dropped, `lastmile: out/a holds the output of environment "a", not "b"; choose another folder, or delete it`)
	p.fails("render --output taken", "lastmile: taken has files of the same names that lastmile has no record of writing: secret_s.yaml; move them, or choose another folder")
	p.run("render --env a --output out/a", 0, dropped, "lastmile: out/a: files written: 2, removed: 1")
}

func TestStepsComeFromTheKptfile(t *testing.T) {
	const kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline:\n  mutators:\n"
	p := inSecretPackage(t, map[string]string{
		"Kptfile": kptfile + "  - {image: 'example.com/render-helm:v1@sha256:0', configMap: {chart.source: chart, releaseName: flat, allowUnstable: true}}\n" +
			"  - {exec: ./bin/mutate, configPath: ./m.yaml, selectors: [{kind: ConfigMap}], exclude: [{name: spared}]}\n",
		"m.yaml":      configText("Mutate", "m", "{mutations: {all: {match: {kind: '*'}, expects: 2, delete: true}}}"),
		"spared.yaml": objectText("ConfigMap", "spared"),
		"sub/Kptfile": kptfile, "sub/a.yaml": objectText("ConfigMap", "nested"),
	})
	if got := fntest.Objects(t, p.run("render -q", 0)); len(got) != 2 || got[0].Release() != "flat" || got[1].Name() != "spared" {
		t.Errorf("got %v", got)
	}
	p.fails("render --output out", "lastmile: --output is inside the package, whose next render would take its files for items; add the line out/ to .krmignore, or name a folder outside")
	fntest.Write(t, ".", map[string]string{"Kptfile": kptfile + "  - image: example.com/set-labels:v1\n"})
	p.fails("render", "lastmile: Kptfile: step 1: \"example.com/set-labels:v1\" is not one of lastmile's functions; render this package with `kpt fn render`")
}

func TestSelectorsMayNotHideARendersOwnOutput(t *testing.T) {
	for _, flags := range []string{"--write", "--output out"} {
		t.Run(flags, func(t *testing.T) {
			p := inSecretPackage(t, map[string]string{".krmignore": "out/", "Kptfile": kptfileText("{exec: render-helm, configPath: render.yaml, exclude: [{kind: Secret}]}")})
			p.run("render -q "+flags, 0)
			p.fails("render "+flags, "lastmile: Kptfile: the selectors or exclude of the render-helm step hide its earlier output, such as Secret s, so it could not replace that or keep its secrets; remove them")
		})
	}
}

func TestAnOutputFolderRenewsADeletedSecretAsTheMessageSays(t *testing.T) {
	p := inSecretPackage(t, map[string]string{
		"chart/templates/all.yaml": "{{ $token := randAlpha 20 }}\n" + objectText("Secret", "s") + "stringData: {token: {{ $token }} }\n" + objectText("ConfigMap", "c") + "data: {sum: x{{ sha256sum $token }} }",
		"mutate.yaml":              configText("Mutate", "m", "{mutations: {a: {match: {kind: Secret}, delete: true}}}"),
	})
	p.run("render -q --output out", 0)
	fntest.Write(t, ".", map[string]string{"mutate.yaml": configText("Mutate", "m", "{mutations: {}}")})
	p.fails("render --output out", "mutate: Secret s is no longer deleted, but its generated values are gone and other objects keep values that were made with them; delete shop.record.yaml, or with --output the file of one of those objects, to renew them together")
	if err := os.Remove("out/configmap_c.yaml"); err != nil {
		t.Fatal(err)
	}
	p.run("render -q --output out", 0, "render-helm: warning: generated values were renewed, because the file of ConfigMap c is gone: ConfigMap c (data.sum)")
	p.hasFiles("out", ".lastmile-record", "configmap_c.yaml", "secret_s.yaml")
}

func TestAValidatorChangesNothing(t *testing.T) {
	p := inSecretPackage(t, map[string]string{
		"Kptfile": strings.Replace(kptfileText("{exec: mutate, configPath: m.yaml}"), "mutators", "validators", 1),
		"m.yaml":  configText("Mutate", "m", "{mutations: {a: {match: {kind: Pod}, delete: true}}}"), "a.yaml": objectText("Pod", "a"),
	})
	p.run("render --write", 0, "mutate: info: mutation a: matched 1 (Pod a), changed 1", "lastmile: .: files written: 0, removed: 0")
}

func TestAStepTakesOneConfig(t *testing.T) {
	p := inSecretPackage(t, map[string]string{"Kptfile": kptfileText("{exec: mutate, configPath: two.yaml}"), "two.yaml": objectText("Pod", "a") + objectText("Pod", "b")})
	p.fails("render", "lastmile: Kptfile: step 1: two.yaml holds 2 documents, and a step takes one config; give each a file of its own")
}

func TestOutputKeepsASubpackagesReleaseOfTheSameNameApart(t *testing.T) {
	p := inSecretPackage(t, map[string]string{
		"sub/Kptfile":                kptfileText("{exec: render-helm, configMap: {chart.source: chart, releaseName: shop}}"),
		"sub/chart/Chart.yaml":       "{apiVersion: v2, name: shop, version: 1.0.0}",
		"sub/chart/templates/a.yaml": objectText("Secret", "s, namespace: sub") + "stringData: {token: {{ randAlpha 20 }} }",
		"patch.json":                 `[{"op": "remove", "path": "/a"}]`,
	})
	p.run("render -q --output out", 0)
	p.hasFiles("out", ".lastmile-record", "configmap_c.yaml", "secret_s.yaml", "secret_s_2.yaml")
	p.run("render --output out", 0, "lastmile: out: files written: 0, removed: 0")
}

func TestAnIncludedConfigIsNotAStep(t *testing.T) {
	p := inSecretPackage(t, map[string]string{
		"shared.yaml": configText("Mutate", "shared", "{mutations: {a: {match: {kind: Secret}, delete: true}, b: {match: {kind: Absent}, delete: true}}}"),
		"mutate.yaml": configText("Mutate", "own", "{include: [shared.yaml], mutations: {b: null}}"),
	})
	p.run("render -q --write", 0)
	p.hasFiles("rendered/shop", "configmap_c.yaml")
}

func TestPrintsInInstallOrder(t *testing.T) {
	hook := func(name, event, weight string) string {
		return objectText("Pod", name+", annotations: {helm.sh/hook: "+event+", helm.sh/hook-weight: '"+weight+"'}")
	}
	p := inSecretPackage(t, map[string]string{"chart/templates/all.yaml": hook("g", "post-install", "0") + objectText("Custom", "f") + objectText("Service", "e") +
		objectText("ConfigMap", "d") + hook("c", "pre-install", "10") + hook("b", "pre-upgrade", "9") + objectText("Namespace", "a")})
	var names string
	for _, o := range fntest.Objects(t, p.run("render", 0)) {
		names += o.Name()
	}
	if names != "abcdefg" {
		t.Errorf("got %s", names)
	}
}

func TestRenderRefusals(t *testing.T) {
	for _, c := range []struct{ file, content, flags, want string }{
		{flags: "--write --env a", want: "--write stores what `kpt fn render` would, so it goes with none of --env, --skip and --output"},
		{flags: "--skip overlays", want: `--skip does not take "overlays"; did you mean "overlay"?`},
		{flags: "--output=", want: "--output needs a folder"},
		{flags: "--skip extras --output out", want: "--skip is for looking at a render, and does not go with --output"},
		{file: "out/.lastmile-record", content: objectText("Pod", "a"), flags: "--output out", want: filepath.FromSlash("out/.lastmile-record") + " is damaged or of a later release; restore it from version control, or upgrade lastmile"},
		{file: "mine/a.yaml", content: objectText("Pod", "a"), flags: "--output mine", want: "--output is inside the package, whose next render would take its files for items; add the line mine/ to .krmignore, or name a folder outside"},
		{file: "Kptfile", content: kptfileText("{exec: mutate, configpath: a.yaml}"), want: "Kptfile: correct this, or use `kpt fn render` if only kpt knows it: pipeline.mutators[0].configpath: unknown key; did you mean \"configPath\"?"},
		{file: "sub/Kptfile", content: kptfileText("{exec: mutate, configPath: Kptfile.yaml}"), want: `in the subpackage sub: Kptfile: step 1: cannot read "Kptfile.yaml": no such file or directory`},
		{flags: "--output .", want: "--output is the package itself; use --write, or name another folder"},
		{flags: "render.yaml", want: "render.yaml is not a folder; name the one that holds the Kptfile or the configs"},
		{file: "m.yaml", content: configText("mutate", "m", "{}"), want: `m.yaml: there is no kind "mutate"; did you mean "Mutate"?`},
		{file: "a.yaml", content: "apiVersion: v1\nKind: Pod\nmetadata: {name: a}", want: "a.yaml: document 1 needs both apiVersion and kind, spelt so; or add the line a.yaml to .krmignore"},
		{file: "a.yaml", content: "a:\n\tb: 1", want: "a.yaml: invalid YAML: line 2: found character that cannot start any token; line 2 is indented with a tab, and YAML takes only spaces; if the file holds no Kubernetes objects, add the line a.yaml to .krmignore"},
		{file: "render.yaml", content: configText("RenderHelm", "shop", "\n\tchart: {}"), want: "render.yaml: invalid YAML: line 5: found character that cannot start any token; line 5 is indented with a tab, and YAML takes only spaces"},
		{file: "out/.lastmile-record", content: "a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n", flags: "--output out",
			want: filepath.FromSlash("out/.lastmile-record") + ": line 2 has Git conflict markers; if lastmile wrote the file, take either side and render each environment again, which keeps every secret"},
		{flags: "--package shop", want: "--package needs a folder with a lastmile.yaml"},
		{flags: "--decrypt --write", want: "--decrypt prints Secrets in the clear, so it goes with neither --write nor --output"},
		{file: "render.yaml", want: ". has no Kptfile and no config of kind RenderHelm, Mutate, EncryptSecrets, ValidateIdentity"},
		{file: ".lastmile-staging/journal", content: "{}", want: "a write to . was interrupted; run that command again to complete it"},
	} {
		t.Run(c.flags+c.file, func(t *testing.T) {
			p := inSecretPackage(t, nil)
			if c.file != "" {
				fntest.Write(t, ".", map[string]string{c.file: c.content})
			}
			p.fails("render "+c.flags, "lastmile: "+c.want)
		})
	}
}

func TestWritesAtOnceAgreeOnOneSecret(t *testing.T) {
	inSecretPackage(t, nil)
	for _, flags := range [][]string{{"--write"}, {"--output", "out"}} {
		said := make([]strings.Builder, 4)
		var writers sync.WaitGroup
		for i := range said {
			writers.Go(func() { cli.Run(t.Context(), append([]string{"render"}, flags...), nil, &said[i], &said[i]) })
		}
		writers.Wait()
		var all string
		for i := range said {
			all += said[i].String()
		}
		if strings.Count(all, "written: 3,") != 1 || strings.Count(all, "written: 0,") != 3 {
			t.Errorf("%s said:\n%s", flags, all)
		}
	}
}

// The folder is a package as the first release stored it. Never regenerate it:
// it shows that users' records, secrets and vendored charts still open.
func TestWhatTheFirstReleaseStoredStillOpens(t *testing.T) {
	stored := fntest.Snapshot(t, "testdata/stored-v1alpha1")
	t.Chdir(fntest.Folder(t, stored))
	p := vendorPackage{t}
	p.run("render -q --write", 0)
	p.run("render -q --env production --output deploy", 0)
	// The records migrate, once, and the package learns of its output folder.
	migrated := fntest.Snapshot(t, ".")
	for _, record := range []string{"shop.record.yaml", "deploy/.lastmile-record", "shop.output.yaml"} {
		stored[record] = migrated[record]
	}
	p.run("render -q --write", 0)
	p.run("render -q --env production --output deploy", 0)
	if now := fntest.Snapshot(t, "."); !maps.Equal(now, stored) || stored["rendered/shop/secret_shop.yaml"] == "" {
		t.Errorf("the package became %q", now)
	}
}

// Never regenerate this folder either. It has a StorageRecord, and a Secret with both kinds of digests.
func TestWhatWasStoredEncryptedOpensWithoutTheKey(t *testing.T) {
	stored := fntest.Snapshot(t, "testdata/stored-encrypted")
	t.Chdir(fntest.Folder(t, stored))
	p := vendorPackage{t}
	p.run("render -q --env production --output deploy", 0)
	if now := fntest.Snapshot(t, "."); !maps.Equal(now, stored) || stored["deploy/secret_shop.yaml"] == "" {
		t.Errorf("the package became %q", now)
	}
	removeAll(t, "deploy")
	p.run("render -q --env production --output deploy", 0, newValuesWarning("shop", "shop"))
}
