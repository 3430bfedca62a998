package render_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/encrypt"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/mutate"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/render"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

type files = map[string]string

// pkg is a package in memory that keeps the output of each render, as kpt does.
type pkg struct {
	t       *testing.T
	dir     string
	host    fn.Host
	storage fn.Storage
	items   []*object.Object
	// mutations, if set, is the spec of a Mutate step after the render.
	mutations string
	// encryption, if set, is the spec of an EncryptSecrets step after that.
	encryption string
	// secrets and reuse are what the last run masked, and what it told the cache.
	secrets *redact.Set
	reuse   *fn.Reuse
}

// newPkg makes a chart named demo. A file name without a folder or extension is that of a template.
func newPkg(t *testing.T, chart files) *pkg {
	t.Helper()
	p := &pkg{t: t, dir: fntest.Folder(t, files{"chart/Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.0}"})}
	p.write(chart)
	return p
}

func (p *pkg) write(chart files) {
	for name, content := range chart {
		if !strings.Contains(name, ".") {
			name = "templates/" + name + ".yaml"
		}
		fntest.Write(p.t, p.dir, files{"chart/" + name: content})
	}
}

func (p *pkg) add(path, text string) {
	for i, o := range fntest.Objects(p.t, text) {
		p.items = append(p.items, o.WithFile(object.File{Path: path, Index: i}))
	}
}

// try renders with the given spec, and returns what was said of one severity.
func (p *pkg) try(spec string, severity finding.Severity) string {
	p.t.Helper()
	p.secrets, p.reuse = &redact.Set{}, &fn.Reuse{}
	in := fn.Input{
		Config: fntest.Config(p.t, render.Kind, "chart: {source: chart}\n"+spec), Items: p.items, Files: pkgfs.Open(p.dir),
		Host: p.host, Storage: p.storage, Secrets: p.secrets, Reuse: p.reuse,
	}
	items, findings := render.Function().Run(p.t.Context(), in)
	then := func(step fn.Function, spec string) {
		if findings.Failed() || spec == "" {
			return
		}
		in.Config, in.Items = fntest.Config(p.t, step.Kind, spec), items
		var more finding.List
		items, more = step.Run(p.t.Context(), in)
		findings.Add(more...)
	}
	then(mutate.Function(), p.mutations)
	then(encrypt.Function(), p.encryption)
	if findings.Failed() && severity != finding.Error {
		p.t.Fatal(findings)
	}
	if !findings.Failed() {
		// Through text, so that nothing survives but what a file holds.
		p.items = nil
		for _, item := range items {
			p.items = append(p.items, fntest.Objects(p.t, fntest.Text(p.t, item))[0].WithFile(item.File()))
		}
	}
	var messages []string
	for _, f := range findings {
		if f.Severity == severity {
			messages = append(messages, f.Message)
		}
	}
	return strings.Join(messages, "\n")
}

// render must pass without a warning.
func (p *pkg) render(spec string) {
	p.t.Helper()
	equal(p.t, p.try(spec, finding.Warning), "")
}

// rerender must change nothing, twice.
func (p *pkg) rerender(spec string) {
	p.t.Helper()
	stored := func() (text string) {
		for _, item := range p.items {
			text += fntest.Text(p.t, object.New(item.Root())) // formatted afresh, as hosts do
		}
		return text
	}
	before := stored()
	for range 2 {
		p.render(spec)
		equal(p.t, stored(), before)
	}
}

func (p *pkg) text() string { return fntest.Text(p.t, p.items...) }

func (p *pkg) get(kind, name string, path ...string) string {
	p.t.Helper()
	return fntest.Find(p.t, p.items, kind, name).Text(path...)
}

// edit sets a field of a stored object, or removes it if value is nil.
func (p *pkg) edit(kind, name string, value *yamlnode.Node, path ...string) {
	p.t.Helper()
	o := fntest.Find(p.t, p.items, kind, name)
	root := yamlnode.Delete(o.Root(), path...)
	if value != nil {
		root = yamlnode.Set(o.Root(), path, value)
	}
	p.items[slices.Index(p.items, o)] = o.With(root)
}

// branch returns a copy that shares the chart alone.
func (p *pkg) branch() *pkg {
	other := *p
	other.items = slices.Clone(p.items)
	return &other
}

func (p *pkg) deleteFile(path string) {
	p.items = slices.DeleteFunc(p.items, func(o *object.Object) bool { return o.File().Path == path })
}

func (p *pkg) files() string {
	var paths []string
	for _, item := range p.items {
		paths = append(paths, cmp.Or(item.File().Path, "none"))
	}
	return strings.Join(paths, " ")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func differ(t *testing.T, got, old string) {
	t.Helper()
	if got == old {
		t.Errorf("it is still %q", old)
	}
}

const newPassword = "{{ $password := randAlpha 16 }}\n"

func cannotBeKept(secret, field, cause string) string {
	return "Secret " + secret + ": the generated " + field + " cannot be kept: " + cause + "; " + waysOut + "; or delete rendered/shop/secret_" + secret + ".yaml to accept a new one"
}

// configFile is a chart whose Secret s has this text under the key config.
func configFile(text string) files {
	return files{"a": secretWith("s", `config: "`+strings.ReplaceAll(text, "\n", `\n`)+`"`)}
}

// secretWith and configMapWith return an object with these entries.
func secretWith(name, entries string) string {
	return manifest("Secret", name, "stringData: { "+entries+" }")
}

func configMapWith(name, entries string) string {
	return manifest("ConfigMap", name, "data: { "+entries+" }")
}

// manifest returns a core object. The name may be followed by more of the metadata.
func manifest(kind, name, rest string) string {
	return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: " + name + "}\n" + rest + "\n---\n"
}
