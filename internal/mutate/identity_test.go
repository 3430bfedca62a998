package mutate

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const (
	anyAppend = "match: {kind: Deployment}, in: containers/app, json6902: [{op: add, path: /args/-, value: --quiet}]"
	// No list shows that this one has been applied.
	lengthen = "match: {kind: ConfigMap}, in: /data/mode, replace: {pattern: fast, with: faster}"
	isGone   = ", which is gone; if this is that object, write its name, namespace and subpackage in the MutationRecord, " +
		"else remove the entry there, or keep the object as an extra, which starts afresh at each run"
)

func named(t *testing.T, name, spec string) *object.Object {
	return fntest.Config(t, Kind, spec).WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String(name)).WithFile(object.File{Path: name + ".yaml"})
}

func TestAMutationIsKnownByWhatItDoes(t *testing.T) {
	other := strings.Replace(settings, "settings", "other", 1)
	only := func(name string) string { return strings.Replace(lengthen, "kind: ConfigMap", "name: "+name, 1) }
	for name, specs := range map[string][2]string{
		"renamed":       {"{a: {" + lengthen + "}}", "{z: {" + lengthen + "}}"},
		"split":         {"{a: {" + lengthen + "}}", "{a: {" + only("settings") + "}, b: {" + only("other") + "}}"},
		"joined":        {"{a: {" + only("settings") + "}, b: {" + only("other") + "}}", "{c: {" + lengthen + "}}"},
		"ids exchanged": {"{a: {" + only("settings") + "}, b: {" + only("other") + "}}", "{b: {" + only("settings") + "}, a: {" + only("other") + "}}"},
		"twins renamed": {"{a: {" + lengthen + "}, b: {" + lengthen + "}}", "{c: {" + lengthen + "}, d: {" + lengthen + "}}"},
	} {
		first := settle(t, written(t, settings, other), "mutations: "+specs[0])
		equal(t, name, shown(t, settle(t, first, "mutations: "+specs[1])), shown(t, first))
	}
	twice := settle(t, written(t, web), "mutations: {a: {"+anyAppend+"}, b: {"+anyAppend+"}}")
	equal(t, "two equal appends", field(t, twice, "Deployment", "web", argsOfWeb), `["--serve","--quiet","--quiet"]`)
}

// withConfigs returns a step's input where the package has these configs, of which the first runs.
func withConfigs(items []*object.Object, configs ...*object.Object) fn.Input {
	return fn.Input{Config: configs[0], Items: slices.Concat(items, configs)}
}

func TestARenamedConfigNeedsItsRecord(t *testing.T) {
	spec := "mutations: {m: {" + lengthen + "}, s: {match: {kind: Secret}, in: /data/password, replace: {pattern: secret, with: secret-too}}}\n" + kustomization("namePrefix: a-")
	first := settle(t, written(t, settings, login), spec)
	equal(t, "the old record", call(t, "", withConfigs(first, named(t, "store", spec))).problems(),
		"MutationRecord shop has no Mutate config of its name; if you renamed the config, give the record and its file the new name and, unless it has one, `salt: shop` under spec; else delete it")

	first[2] = first[2].WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String("store")).WithField(yamlnode.Path{"spec", "salt"}, yamlnode.String("shop"))
	items := first
	for range 2 {
		got := call(t, "", withConfigs(items[:3], named(t, "store", spec)))
		items = stored(t, got.items)
		equal(t, "the renamed record", got.problems()+shown(t, items), shown(t, first))
	}
}

func TestWhatARenamedConfigAdded(t *testing.T) {
	spec := inline("extras", "x.yaml", settings)
	added := pass(t, spec, nil)
	equal(t, "under the old name", call(t, "", withConfigs(added, named(t, "store", spec))).problems(),
		"ConfigMap settings was added by the Mutate config shop, which is gone; if you renamed the config, write the new name in the annotation lastmile.dev/added-by; else delete the object")
	added[0] = added[0].WithAnnotation(object.AddedByAnnotation, "store")
	got := call(t, "", withConfigs(added, named(t, "store", spec)))
	equal(t, "under the new one", got.problems()+shown(t, got.items), settings)
}

func TestAMutationThatMovesToAnotherConfig(t *testing.T) {
	first := settle(t, written(t, settings), one(lengthen))
	from, to := named(t, "shop", "{}"), named(t, "more", one(lengthen))
	equal(t, "the config that had it", call(t, "", withConfigs(first, from, to)).problems(),
		"mutation m is gone, and in another config it would repeat itself; if you moved it, undo its change to the hand-written objects; in any case remove its entry from MutationRecord shop")
	equal(t, "an edited action", call(t, "", withConfigs(first, named(t, "shop", one(strings.Replace(lengthen, "faster", "quick", 1))), to)).problems(), "")
	got := call(t, "", withConfigs(first, to, from))
	equal(t, "the other's record", fntest.Text(t, fntest.Find(t, got.items, record.MutationKind, "shop")), fntest.Text(t, first[1]))
}

func TestARenamedSubpackage(t *testing.T) {
	in := func(subpackage string, o *object.Object) *object.Object {
		return o.WithFile(object.File{Subpackage: subpackage, Path: "app.yaml"})
	}
	for spec, want := range map[string]string{
		one(lengthen):                   "mutation m: ConfigMap settings: an earlier run has changed ConfigMap settings",
		kustomization("namePrefix: a-"): "overlay: ConfigMap a-settings: an earlier run has changed ConfigMap a-settings",
	} {
		first := settle(t, []*object.Object{in("a", written(t, settings)[0])}, spec)
		items := []*object.Object{in("b", first[0]), first[1]}
		equal(t, "the old record", call(t, spec, fn.Input{Items: items}).problems(), want+isGone)
		items[1] = fntest.Objects(t, strings.ReplaceAll(fntest.Text(t, first[1]), "subpackage: a", "subpackage: b"))[0]
		equal(t, "the corrected record", shown(t, settle(t, items, spec)), shown(t, first))
	}
	items := settle(t, []*object.Object{in("a", written(t, settings)[0])}, one(lengthen))
	items = settle(t, append(items, in("d", written(t, strings.Replace(settings, "fast", "breakfast", 1))[0])), one(lengthen))
	equal(t, "a namesake in a new subpackage", items[0].Text("data", "mode")+" "+items[2].Text("data", "mode"), "faster breakfaster")
}

func TestIdentityIsExact(t *testing.T) {
	appended := settle(t, written(t, web), one(anyAppend))
	proxy := written(t, strings.NewReplacer("name: web\n", "name: webhook-proxy\n", "--serve", "--proxy").Replace(web))
	got := settle(t, append(proxy, appended[1]), one(anyAppend))
	equal(t, "a new object whose name holds the old one", field(t, got, "Deployment", "webhook-proxy", argsOfWeb), `["--proxy","--quiet"]`)

	inNamespace := func(namespace, arg string) []*object.Object {
		return written(t, strings.NewReplacer("  name: web\n", "  name: web\n  namespace: "+namespace+"\n", "--serve", arg).Replace(web))
	}
	appended = settle(t, inNamespace("a", "--a"), one(anyAppend))
	got = settle(t, append(inNamespace("b", "--b"), appended[1]), one(anyAppend))
	equal(t, "a namesake in another namespace", field(t, got, "Deployment", "web", argsOfWeb), `["--b","--quiet"]`)
}

func TestWhatMayHaveBeenPatchedIsRefused(t *testing.T) {
	const (
		hasIt = ": spec.template.spec.containers[0].args already has what the mutation adds, perhaps from an earlier run; " +
			"take it out of the file so that it is added once, or keep the object as an extra, which starts afresh at each run"
		sidecar = "mutations: {m: {match: {kind: Deployment}, in: pod, json6902: [{op: add, path: /spec/containers/-, value: {name: log, image: a}}]}, " +
			"pin: {match: {kind: Deployment}, expects: 0+, images: {a: {tag: '1'}}}}"
	)
	problems := func(spec string, in fn.Input) string { return call(t, spec, in).problems() }
	renamed := func(items []*object.Object, name string) fn.Input {
		return fn.Input{Items: edited(t, items, "  name: "+name+"\n", "  name: new\n")}
	}
	appended := settle(t, written(t, web), one(anyAppend))
	equal(t, "no record", problems(one(anyAppend), fn.Input{Items: appended[:1]}), "mutation m: Deployment web"+hasIt)
	equal(t, "Kustomize in a container", problems(one(anyAppend), fn.Input{Items: appended[:1], Host: fn.Kustomize, Storage: fn.NotStored}), "mutation m: Deployment web"+hasIt)
	equal(t, "a renamed object", problems(one(anyAppend), renamed(appended, "web")), "mutation m: Deployment new"+hasIt)
	equal(t, "a renamed object with a changed item", problems(sidecar, renamed(settle(t, written(t, web), sidecar), "web")),
		"Deployment new"+strings.Replace(hasIt, "[0].args", "", 1))
	overlay := kustomization("patches: [" + appendPort + "]")
	equal(t, "an overlay with no record", problems(overlay, fn.Input{Items: settle(t, written(t, service), overlay)[:1]}),
		"Service web"+strings.Replace(hasIt, "template.spec.containers[0].args", "ports", 1))
	equal(t, "a renamed object with no list", problems(one(lengthen), renamed(settle(t, written(t, settings), one(lengthen)), "settings")),
		"mutation m: ConfigMap new: an earlier run has changed ConfigMap settings"+isGone)

	equal(t, "a chart's object", problems(one(anyAppend), fn.Input{Items: shop(t, fntest.Text(t, appended[0]))}), "")
	pair := one("match: {kind: Deployment}, in: containers/app, json6902: [{op: add, path: /args/-, value: --serve}, {op: add, path: /args/-, value: more}]")
	equal(t, "a flag again, with another value", problems(pair, fn.Input{Items: written(t, web)}), "")
}

func TestKustomizeReadsTheRecordFromItsFile(t *testing.T) {
	items := settle(t, written(t, settings), one(lengthen))
	prefixed := items[0].WithFile(object.File{}).WithAnnotation(object.PreviousNamesAnnotation, "settings").
		WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String("a-settings")).WithField(yamlnode.Path{"metadata", "namespace"}, yamlnode.String("pond"))
	got := call(t, one(lengthen), fn.Input{
		Items: []*object.Object{prefixed}, Host: fn.Kustomize, Storage: fn.NotStored,
		Files: pkgfs.Open(fntest.Folder(t, map[string]string{"shop.mutations.yaml": fntest.Text(t, items[1])})),
	})
	equal(t, "result", got.problems()+fntest.Text(t, got.items...), fntest.Text(t, prefixed))

	another := items[1].WithField(yamlnode.Path{"spec"}, yamlnode.Map())
	got = call(t, one(lengthen), fn.Input{
		Items: items, Host: fn.Kustomize, Storage: fn.NotStored,
		Files: pkgfs.Open(fntest.Folder(t, map[string]string{"shop.mutations.yaml": fntest.Text(t, another)})),
	})
	equal(t, "with a record among the items", got.problems()+shown(t, got.items), shown(t, items))
}

// The folder was written by the first release. Never write it anew.
func TestStoredRecordsOpenUnchanged(t *testing.T) {
	files := fntest.Snapshot(t, "testdata/stored-v1alpha1")
	var items []*object.Object
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for i, o := range fntest.Objects(t, files[file]) {
			items = append(items, o.WithFile(object.File{Path: file, Index: i}))
		}
	}
	want := fntest.Text(t, items...)
	for _, name := range []string{"first", "second"} {
		got := call(t, "", fn.Input{Config: fntest.Find(t, items, Kind, name), Items: items})
		items = got.items
		equal(t, "after "+name, got.problems()+changedLines(want, fntest.Text(t, items...)), "")
	}
}
