// Package pipeline runs a package's steps in one process, as `kpt fn render` would in several.
package pipeline

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render"
)

// Name starts the messages that are the command's own.
const Name = "lastmile"

// parentsFirstAnnotation, on the Kptfile of the package that is rendered, runs each pipeline before those of its subpackages.
const parentsFirstAnnotation = "kpt.dev/bfs-rendering"

// Options are the same for every step of a run.
type Options struct {
	// Input is each step's, but for Config, Items, Files and OutputFolder.
	fn.Input
	// Exported is the objects of an output folder. They take the place of the package's own earlier
	// output when Storage is fn.OutputFolder, or when Preview is set.
	Exported []*object.Object
	// OutputDir is the path of that folder. Each step gets it as in.OutputFolder.
	OutputDir string
	// Preview says that a run that is not stored shows what the output folder would get.
	Preview bool
	// Former is the objects of the output folder that the package was stored in before. A step
	// that has no other earlier output takes its generated values from there.
	Former []*object.Object
	// Kinds, unless nil, limits the run to the steps whose config has one of these kinds.
	Kinds []string
}

func (o Options) forOutputFolder() bool { return o.Storage == fn.OutputFolder || o.Preview }

// Run renders the package and its subpackages, and returns all their items.
// It stops after the first step that fails, and returns no items then.
func (p *Package) Run(ctx context.Context, options Options) ([]*object.Object, finding.List) {
	if options.Secrets == nil {
		options.Secrets = &redact.Set{}
	}
	root, items, err := p.load(options, "")
	if err != nil {
		return nil, finding.List{{Function: Name, Message: err.Error()}}
	}
	r := run{options: options}
	if kptfile := p.kptfile(); kptfile != nil {
		r.parentsFirst = strings.EqualFold(kptfile.Annotation(parentsFirstAnnotation), "true")
	}
	items = r.tree(ctx, root, items)
	if !r.findings.Failed() {
		r.findings.Add(checkResult(options, items)...)
	}
	if r.findings.Failed() {
		return nil, r.findings
	}
	return items, r.findings
}

// checkResult reports what only shows once the last step has run.
func checkResult(options Options, items []*object.Object) finding.List {
	var findings finding.List
	for _, item := range items {
		if err := item.CheckHandover(); err != nil && options.Kinds == nil {
			findings.Add(finding.Errorf("%v", err).At(item))
		}
	}
	if options.forOutputFolder() {
		findings.Add(checkDroppedReleases(options.Exported, items)...)
	}
	if dropped := checkDroppedReleases(options.Former, items); dropped.Failed() {
		findings.Add(dropped...)
	}
	return findings.From(Name)
}

// node is a package with its steps, in the tree of packages.
type node struct {
	*Package
	steps []Step
	// folder is relative to the parent.
	folder   string
	children []node
}

// load returns the tree of packages and the items that the run starts from.
// The folder is the package's, beneath the one that is being rendered.
func (p *Package) load(options Options, folder string) (node, []*object.Object, error) {
	steps, err := p.Steps()
	if err != nil {
		return node{}, nil, err
	}
	if options.Kinds != nil {
		steps = slices.DeleteFunc(steps, func(s Step) bool { return !slices.Contains(options.Kinds, s.Function.Kind) })
	}
	n, items := node{Package: p, steps: steps}, p.startingItems(steps, options, folder)
	for _, name := range p.subpackageFolders() {
		child, nested, err := p.Subpackages[name].load(options, path.Join(folder, name))
		if err != nil {
			return node{}, nil, fmt.Errorf("in the subpackage %s: %w", name, err)
		}
		child.folder = name
		n.children, items = append(n.children, child), append(items, beneath(name, nested)...)
	}
	return n, items, nil
}

// run is one call of Run.
type run struct {
	options      Options
	parentsFirst bool
	findings     finding.List
}

// tree renders a package and all beneath it. Each pipeline sees the items of its package and of its subpackages.
func (r *run) tree(ctx context.Context, n node, items []*object.Object) []*object.Object {
	if r.parentsFirst {
		return r.children(ctx, n, r.pipeline(ctx, n, items))
	}
	return r.pipeline(ctx, n, r.children(ctx, n, items))
}

func (r *run) pipeline(ctx context.Context, n node, items []*object.Object) []*object.Object {
	if r.findings.Failed() {
		return nil
	}
	in := r.options.Input
	in.Items = items
	if r.options.OutputDir != "" {
		relative, _ := filepath.Rel(output.RealPath(n.Dir), output.RealPath(r.options.OutputDir)) // "" for another drive
		in.OutputFolder = filepath.ToSlash(relative)
	}
	items, findings := n.RunSteps(ctx, n.steps, in)
	r.findings.Add(findings...)
	return items
}

func (r *run) children(ctx context.Context, n node, items []*object.Object) []*object.Object {
	if len(n.children) == 0 {
		return items
	}
	byChild := n.splitByChild(items)
	items = byChild[""]
	for _, child := range n.children {
		items = append(items, beneath(child.folder, r.tree(ctx, child, byChild[child.folder]))...)
	}
	return items
}

// splitByChild returns the items of each subpackage as that sees them, by its folder. The package's own are under "".
func (n node) splitByChild(items []*object.Object) map[string][]*object.Object {
	byChild := map[string][]*object.Object{}
	for _, item := range items {
		file := item.File()
		child := file.Subpackage
		for child != "" && n.Subpackages[child] == nil {
			child = child[:max(strings.LastIndexByte(child, '/'), 0)]
		}
		file.Subpackage = strings.TrimPrefix(file.Subpackage[len(child):], "/")
		byChild[child] = append(byChild[child], item.WithFile(file))
	}
	return byChild
}

// RunSteps runs some of the package's steps on in.Items, and stops as Run does.
func (p *Package) RunSteps(ctx context.Context, steps []Step, in fn.Input) ([]*object.Object, finding.List) {
	items := in.Items
	var findings finding.List
	for _, s := range steps {
		if s.Function.Preload != nil {
			go s.Function.Preload() // Helm's engine leaves all cores but one idle
		}
	}
	for _, s := range steps {
		in.Config, in.Files = s.Config, p.Files
		var unselected []*object.Object
		in.Items, unselected = s.split(items)
		if hidden := s.ownOutput(unselected); hidden != nil {
			message := fmt.Sprintf("%s: the selectors or exclude of the %s step hide its earlier output, such as %s, so it could not replace that or keep its secrets; remove them", kptfileName, s.Function.Name, hidden)
			return nil, append(findings, finding.Finding{Function: Name, Message: message})
		}
		produced, stepFindings := s.Function.Run(ctx, in)
		findings.Add(stepFindings...)
		if stepFindings.Failed() {
			return nil, findings
		}
		if !s.validator {
			items = slices.Concat(unselected, produced)
		}
	}
	return items, findings
}

func (s Step) split(items []*object.Object) (selected, rest []*object.Object) {
	if s.selects == nil {
		return items, nil
	}
	for _, item := range items {
		if s.selects(item) {
			selected = append(selected, item)
		} else {
			rest = append(rest, item)
		}
	}
	return selected, rest
}

// ownOutput returns one of the items that a render step made in an earlier run, or nil.
func (s Step) ownOutput(items []*object.Object) *object.Object {
	own := s.producer()
	if own.kind != render.Kind {
		return nil
	}
	for _, item := range items {
		if item.File().Subpackage == "" && producerOf(item) == own {
			return item
		}
	}
	return nil
}
