package stability_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lastmile-fn/lastmile/e2e/harness"
)

const storageRecord = "demo.output.yaml"

// outside stores in a folder that no search from the package finds.
func outside(t *testing.T, dir string, flags ...string) keeper {
	t.Helper()
	folder, err := filepath.Rel(dir, filepath.Join(t.TempDir(), "deploy"))
	if err != nil {
		t.Fatal(err)
	}
	return keeper{"outside", append([]string{"lastmile", "render", "--output", folder}, flags...), folder}
}

func TestARenderInPlaceNeverReplacesThePasswordOfAnOutputFolder(t *testing.T) {
	for _, k := range []keeper{kpt, inPlace} {
		refused := func(t *testing.T) (dir, password string, first keeper) {
			t.Helper()
			dir = newPackageOf(t, map[string]string{"all.yaml": login}, "", "")
			first = outside(t, dir)
			first.render(t, dir)
			first.rerender(t, dir)
			k.refuses(t, dir, "Secret login would get new generated values", "delete "+storageRecord)
			return dir, first.data(t, dir)["login/password"], first
		}
		assertPassword := func(t *testing.T, dir, want string) {
			t.Helper()
			k.render(t, dir)
			if got := k.data(t, dir)["login/password"]; got != want || got == "" {
				t.Errorf("%q became %q", want, got)
			}
			k.rerender(t, dir)
		}
		t.Run(k.name+", the folder is brought in", func(t *testing.T) {
			dir, password, first := refused(t)
			harness.Copy(t, filepath.Join(dir, first.folder), filepath.Join(dir, "deploy"))
			inPlace.render(t, dir)
			assertPassword(t, dir, password)
		})
		t.Run(k.name+", the Secret is supplied", func(t *testing.T) {
			dir, password, _ := refused(t)
			harness.Write(t, dir, map[string]string{"live.yaml": secretNamed("login\n  annotations: {config.kubernetes.io/local-config: 'true'}", "password: '"+password+"'")})
			assertPassword(t, dir, password)
		})
		t.Run(k.name+", new values are accepted", func(t *testing.T) {
			dir, password, _ := refused(t)
			remove(t, dir, storageRecord)
			k.render(t, dir)
			if got := k.data(t, dir)["login/password"]; got == password || got == "" {
				t.Errorf("%q became %q", password, got)
			}
		})
		t.Run(k.name+", the config is renamed", func(t *testing.T) {
			dir, _, _ := refused(t)
			harness.Replace(t, filepath.Join(dir, "render.yaml"), "name: demo", "name: other")
			k.refuses(t, dir, "delete "+storageRecord)
		})
		t.Run(k.name+", the record is damaged", func(t *testing.T) {
			dir, _, _ := refused(t)
			harness.Replace(t, filepath.Join(dir, storageRecord), "environments", "envs")
			k.refuses(t, dir, "StorageRecord demo is damaged")
		})
	}
}

func TestKptRefusesWhatAnOutputFolderInThePackageHolds(t *testing.T) {
	oneStep := func(t testing.TB, dir string) {
		t.Helper()
		harness.UseOneStep(t, dir)
		harness.UseExec(t, dir)
	}
	for name, useSteps := range map[string]func(testing.TB, string){"programs": harness.UseExec, "one step": oneStep, "containers": harness.UseContainers} {
		t.Run(name, func(t *testing.T) {
			dir := newPackageOf(t, map[string]string{"all.yaml": login}, "", "")
			harness.In(t, dir).Must("lastmile", "vendor")
			export.render(t, dir)
			useSteps(t, dir)
			kpt.refuses(t, dir, "run `lastmile render --write` where you ran --output")
			inPlace.render(t, dir)
			kpt.keeps(t, dir)
			if got, want := kpt.data(t, dir)["login/password"], export.data(t, dir)["login/password"]; got != want {
				t.Errorf("%q became %q", want, got)
			}
		})
	}
}

func TestAMovedPackageTakesOverThePasswordOfItsOutputFolder(t *testing.T) {
	top := t.TempDir()
	harness.In(t, top).Must("git", "init", "-q")
	before, after := filepath.Join(top, "before"), filepath.Join(top, "after")
	harness.Copy(t, newPackageOf(t, map[string]string{"all.yaml": login}, "", ""), before)
	beside := keeper{"beside", []string{"lastmile", "render", "--output", "../deploy"}, "../deploy"}
	beside.render(t, before)
	if err := os.Rename(before, after); err != nil {
		t.Fatal(err)
	}
	inPlace.render(t, after)
	if got, want := inPlace.data(t, after)["login/password"], beside.data(t, after)["login/password"]; got != want || got == "" {
		t.Errorf("%q became %q", want, got)
	}
}

func TestAnotherOutputFolderSaysThatItsValuesAreNew(t *testing.T) {
	const warning = "warning: Secret login: the generated values are new"
	dir := newPackageOf(t, map[string]string{"all.yaml": login}, "", "")
	other := outside(t, dir)
	first, second, repeated := export.render(t, dir), other.render(t, dir), other.render(t, dir)
	remove(t, dir, export.folder)
	afterDeleting := export.render(t, dir)
	if strings.Contains(first+repeated, warning) || !strings.Contains(second, warning) || !strings.Contains(afterDeleting, warning) {
		t.Errorf("the renders said %q", []string{first, second, repeated, afterDeleting})
	}
}

func TestTheOutputOfOtherEnvironmentsDoesNotStopARenderInPlace(t *testing.T) {
	envs := []string{"a", "b", "c", "d"}
	dir := newPackageOf(t, map[string]string{"all.yaml": login}, "environments: {a: {}, b: {}, c: {}, d: {}}", "")
	var renders sync.WaitGroup
	for _, env := range envs {
		k := outside(t, dir, "--env", env)
		renders.Go(func() {
			if result := harness.In(t, dir).Run(k.command[0], k.command[1:]...); result.Code != 0 {
				t.Error(result.Output())
			}
		})
	}
	renders.Wait()
	if got := harness.Read(t, filepath.Join(dir, storageRecord)); !strings.HasSuffix(got, "environments:\n  - a\n  - b\n  - c\n  - d\n") {
		t.Errorf("the record is\n%s", got)
	}
	harness.Replace(t, filepath.Join(dir, "render.yaml"), "namespace: demo", "namespace: demo\n  environment: c")
	kpt.refuses(t, dir, "delete "+storageRecord)
	harness.Replace(t, filepath.Join(dir, "render.yaml"), "\n  environment: c", "")
	kpt.render(t, dir)
}

func TestAnOutputFolderLeavesARecordOnlyForGeneratedSecretsAndReplacesNoFile(t *testing.T) {
	dir := newPackageOf(t, map[string]string{"all.yaml": secretNamed("fixed", "password: fixed")}, "", "")
	export.render(t, dir)
	if _, err := os.Stat(filepath.Join(dir, storageRecord)); err == nil {
		t.Error("a release without generated Secrets got a record")
	}
	const mine = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mine}\n"
	harness.Write(t, dir, map[string]string{"chart/templates/login.yaml": login, storageRecord: mine})
	said := export.render(t, dir)
	if got := harness.Read(t, filepath.Join(dir, storageRecord)); got != mine || !strings.Contains(said, "warning: cannot write "+storageRecord) {
		t.Errorf("the file holds\n%s\nand the render said\n%s", got, said)
	}
}
