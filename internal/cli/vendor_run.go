package cli

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/workspace"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"

	"github.com/spf13/cobra"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render"
	"github.com/lastmile-fn/lastmile/internal/render/source"
	"github.com/lastmile-fn/lastmile/internal/render/source/vendored"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// vendorRun is one run of the command over a package and its subpackages.
type vendorRun struct {
	cmd      *cobra.Command
	check    bool
	findings finding.List
	releases int
	// items is those of all packages, as they should be stored.
	items []*object.Object
}

// plan reports the findings, and returns the files to write.
func (v *vendorRun) plan(pkg *pipeline.Package) (output.Plan, error) {
	if err := v.vendorTree(pkg, ""); err != nil {
		return output.Plan{}, err
	}
	if v.releases == 0 {
		return output.Plan{}, fmt.Errorf("%s has no %s config, so there is no chart to vendor", pkg.Dir, render.Kind)
	}
	if err := report(v.cmd, v.findings); err != nil {
		return output.Plan{}, err
	}
	return output.Changes(pkg.AllItems(), v.items)
}

// planJob is plan for a package of a workspace, which need have no chart. It reports nothing.
func (v *vendorRun) planJob(job workspace.Job) (output.Plan, error) {
	pkg, err := job.Open()
	if err != nil {
		return output.Plan{}, err
	}
	if err := v.vendorTree(pkg, ""); err != nil || v.findings.Failed() {
		return output.Plan{}, err
	}
	return output.Changes(pkg.AllItems(), v.items)
}

// vendorTree vendors a package and then its subpackages. The folder is its path beneath the top package.
func (v *vendorRun) vendorTree(pkg *pipeline.Package, folder string) error {
	items, findings, err := v.vendorPackage(pkg)
	if err != nil {
		return err
	}
	for _, item := range items {
		file := item.File()
		file.Subpackage = folder
		v.items = append(v.items, item.WithFile(file))
	}
	for _, found := range findings.From(pipeline.Name) {
		if folder != "" {
			found.Message = folder + ": " + found.Message
		}
		v.findings.Add(found)
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.Subpackages)) {
		if err := v.vendorTree(pkg.Subpackages[name], path.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// vendorPackage returns the package's own items with a current VendoredChart for each release.
func (v *vendorRun) vendorPackage(pkg *pipeline.Package) ([]*object.Object, finding.List, error) {
	configs, err := renderConfigs(pkg)
	if err != nil {
		return nil, nil, err
	}
	in := fn.Input{Items: pkg.Items, Files: pkg.Files, Secrets: &redact.Set{}, Progress: terminal(v.cmd.ErrOrStderr())}
	releases := map[string]bool{}
	var findings finding.List
	for _, in.Config = range configs {
		name := render.Name(in.Config)
		if releases[name] {
			return nil, nil, fmt.Errorf("%s has two %s configs named %s; rename one", pkg.Dir, render.Kind, name)
		}
		releases[name] = true
		items, found := v.vendorRelease(v.cmd.Context(), in)
		findings.Add(in.Mask(found)...)
		if !found.Failed() {
			in.Items = items
		}
	}
	for _, item := range in.Items {
		if release := vendored.Release(item); release != "" && !releases[release] {
			findings.Add(finding.Warningf("no %s config is named %s; delete its %s in %s", render.Kind, release, vendored.Kind, item.File().Path))
		}
	}
	v.releases += len(releases)
	return in.Items, findings, nil
}

// renderConfigs also serves a Kptfile with steps that only kpt can run.
func renderConfigs(pkg *pipeline.Package) ([]*object.Object, error) {
	steps, err := pkg.Steps()
	if err != nil && steps == nil {
		bare := *pkg
		bare.Items = slices.DeleteFunc(slices.Clone(pkg.Items), func(item *object.Object) bool { return item.Kind() == "Kptfile" })
		steps, _ = bare.Steps() // the first error is the one to show
		if steps == nil {
			return nil, err
		}
	}
	var configs []*object.Object
	for _, s := range steps {
		switch {
		case s.Function.Kind != render.Kind:
		case s.Config != nil:
			configs = append(configs, s.Config)
		case err != nil:
			return nil, err
		}
	}
	return configs, nil
}

// vendorRelease returns the items with the VendoredChart of in.Config made anew, or only checks it.
func (v *vendorRun) vendorRelease(ctx context.Context, in fn.Input) ([]*object.Object, finding.List) {
	name := render.Name(in.Config)
	uses, findings := chartUses(in)
	if findings.Failed() {
		return nil, findings
	}
	if v.check {
		findings.Add(source.Check(ctx, in, name, uses)...)
		if !findings.Failed() {
			findings.Add(finding.Infof("%s %s is up to date", vendored.Kind, name))
		}
		return in.Items, findings
	}
	charts, vendorFindings := source.Vendor(ctx, in, name, uses)
	findings.Add(vendorFindings...)
	item, earlier := vendored.New(name, charts...), vendored.Find(in.Items, name)
	if len(earlier) > 0 {
		item = earlier[0].WithField(yamlnode.Path{"apiVersion"}, item.Get("apiVersion")).WithField(yamlnode.Path{"spec"}, item.Get("spec"))
	} else if _, err := in.Files.Stat(item.File().Path); err == nil {
		findings.Add(finding.Errorf("%s is not the %s of %s, or .krmignore hides it; move it away, or remove that line", item.File().Path, vendored.Kind, name))
	}
	for _, chart := range charts {
		findings.Add(finding.Infof("%s holds %s, %s", item.File().Path, chart, chart.Digest))
	}
	if text, err := in.Files.ReadFile("kustomization.yaml"); err == nil && !bytes.Contains(text, []byte(item.File().Path)) {
		findings.Add(finding.Warningf("Kustomize will not see %s until kustomization.yaml lists it under resources", item.File().Path))
	}
	others := slices.DeleteFunc(slices.Clone(in.Items), func(o *object.Object) bool { return slices.Contains(earlier, o) })
	return append(others, item), findings
}

// chartUses returns the chart of a config by default and in each environment that it declares.
func chartUses(in fn.Input) ([]source.Use, finding.List) {
	base, findings := render.LoadConfig(in)
	uses := []source.Use{{Ref: base.Spec.Chart}}
	if base.Spec.Chart.Source == "" && len(base.Environment.Keys) > 0 {
		uses, findings = nil, nil // only the environments name a chart, and they repeat any other fault
	}
	for _, in.Env = range base.Environment.Keys {
		chosen, chosenFindings := render.LoadConfig(in)
		uses = append(uses, source.Use{Environment: in.Env, Ref: chosen.Spec.Chart})
		findings.Add(chosenFindings...)
	}
	return uses, findings
}
