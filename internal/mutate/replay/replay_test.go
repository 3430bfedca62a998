package replay

import (
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

func thing(t *testing.T, metadata string, file object.File) *object.Object {
	return fntest.Objects(t, "{apiVersion: v1, kind: Thing, metadata: {"+metadata+"}, text: a}")[0].WithFile(file)
}

func TestLocate(t *testing.T) {
	here := object.File{Subpackage: "sub", Path: "a.yaml"}
	for _, c := range []struct {
		name, recorded, now string
		file                object.File
		isFound             bool
	}{
		{"the same", "name: web", "name: web", here, true},
		{"in another file", "name: web", "name: web", object.File{Subpackage: "sub", Path: "b.yaml"}, true},
		{"in a renamed subpackage", "name: web", "name: web", object.File{Subpackage: "new", Path: "a.yaml"}, false},
		{"given a namespace", "name: web", "name: web, namespace: a", here, true},
		{"renamed by Kustomize", "name: web", "name: a-web, annotations: {" + object.PreviousNamesAnnotation + ": web}", here, true},
		{"another namespace", "name: web, namespace: a", "name: web, namespace: b", here, false},
		{"another file and subpackage", "name: web", "name: web", object.File{Subpackage: "new", Path: "b.yaml"}, false},
		{"a longer name", "name: web", "name: webhook", here, false},
	} {
		ref := record.RefTo(thing(t, c.recorded, here))
		if got := newLocator([]*object.Object{thing(t, c.now, c.file)}, map[int]bool{0: true}, nil).Locate(ref); (got.Index == 0) != c.isFound {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestChanges(t *testing.T) {
	for _, c := range []struct{ before, after, replaced, appended string }{
		{"{b: 1, a: {c: 1}}", "{b: 2, a: {c: 2}}", "/a/c 1\n/b 1\n", ""},
		{"{a: [x]}", "{a: [y]}", "/a [\"x\"]\n", ""},
		{"{a: [{b: []}]}", "{a: [{b: [x]}]}", "/a [{\"b\":[]}]\n", "a[0].b x"},
	} {
		before, after := fntest.Objects(t, c.before)[0].Root(), fntest.Objects(t, c.after)[0].Root()
		appended := ""
		for _, item := range Appended(before, after, nil) {
			appended += item.Path.String() + " " + item.Node.Value
		}
		if replaced := Replaced(before, after, nil); replaced != c.replaced || appended != c.appended {
			t.Errorf("%+v: got %q and %q", c, replaced, appended)
		}
	}
}
