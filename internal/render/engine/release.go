// Package engine turns a loaded chart and values into objects, as
// `helm template` does, with Helm's engine but without its action package.
package engine

import (
	"context"
	"maps"
	"sync/atomic"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chartvalues "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// Options are the flags of `helm template`.
type Options struct {
	Name, Namespace string
	Values          map[string]any
	KubeVersion     common.KubeVersion
	// APIVersions adds to those that every cluster has.
	APIVersions          []string
	IsUpgrade            bool
	IncludeCRDs          bool
	SkipSchemaValidation bool
	// SkipHook reports whether to leave out a hook with these events. If it is nil, all hooks stay.
	SkipHook func(events []string) bool
	// Offline refuses a values schema's references to the network.
	Offline bool
	// Memo and Reuse are those of the function's input. They may be nil.
	Memo  *fn.Memo
	Reuse *fn.Reuse
}

// Release is a chart that is ready to render, any number of times, concurrently too.
type Release struct {
	chart   *chart.Chart
	options Options
	apis    []string
	limits  fn.Limits
	// schemaFindings and crds wait for work that overlaps with the first render.
	schemaFindings func() finding.List
	crds           func() Output
	parser         *parser
	executors      *executors
	// stopped is set by a render that passed a limit. Its templates may still be running, so no other is worth starting.
	stopped *atomic.Bool
}

// Output is the result of one render.
type Output struct {
	// Objects carry lastmile.dev/source. They are in the order of their files, those of crds/ first.
	Objects  []*object.Object
	Findings finding.List
	// MissingAPIs is what the chart asked .Capabilities.APIVersions.Has about in vain.
	MissingAPIs []string
	// SkippedHooks describes each hook that Options.SkipHook left out.
	SkippedHooks []string
}

func (o *Output) add(more Output) {
	o.Objects = append(o.Objects, more.Objects...)
	o.Findings = append(o.Findings, more.Findings...)
	o.SkippedHooks = append(o.SkippedHooks, more.SkippedHooks...)
}

// Prepare makes the checks of Helm's CLI and applies conditions, tags, aliases
// and import-values. The chart must have all its dependencies. It is not modified.
func Prepare(loaded *chart.Chart, options Options) (*Release, finding.List) {
	c := copyChart(loaded)
	findings := checkChart(c, options.KubeVersion)
	if err := chartutil.ProcessDependencies(c, options.Values); err != nil {
		findings.Add(finding.Errorf("chart %s: %v", c.Name(), err))
	}
	if findings.Failed() {
		return nil, findings
	}
	dropRepeatedLibraryFiles(c)
	r := &Release{
		chart: c, options: options, apis: knownAPIs(options.KubeVersion, options.APIVersions),
		limits: renderLimits(), parser: sharedParser(options.Memo), executors: sharedExecutors(options.Memo, loaded, c), stopped: &atomic.Bool{},
	}
	r.schemaFindings = parallel.Start(r.checkValues)
	r.crds = parallel.Start(func() Output {
		if !options.IncludeCRDs {
			return Output{}
		}
		return r.parser.parseCRDs(c)
	})
	return r, findings
}

// Chart returns the chart as it is rendered: its subcharts are the enabled ones, under their aliases.
func (r *Release) Chart() *chart.Chart { return r.chart }

// WithValues returns the release with other values, for a render to compare with.
// They must enable the same subcharts, and are not checked against the schema.
func (r *Release) WithValues(values map[string]any) *Release {
	other := *r
	other.options.Values = values
	return &other
}

// Funcs returns functions to take the place of Helm's of the same names.
// A render that fails is executed twice, and the functions of both calls must give the same results.
type Funcs func() template.FuncMap

// Render executes the templates.
func (r *Release) Render(ctx context.Context, funcs Funcs) Output {
	output, failure := withinLimits(ctx, r.limits, func(ctx context.Context) Output {
		files, missingAPIs, err := r.execute(ctx, funcs)
		if invalid := r.schemaFindings(); invalid.Failed() {
			return Output{Findings: invalid} // the likely cause of any error in a template
		}
		if err != nil {
			return Output{Findings: finding.List{finding.Errorf("%s", withoutRepeats(err.Error()))}}
		}
		maps.DeleteFunc(files, func(name, _ string) bool { return isNotes(name) })
		templates := r.parser.parseTemplates(files, r.options.SkipHook)
		output := Output{MissingAPIs: missingAPIs}
		output.add(r.crds())
		output.add(templates)
		return output
	})
	if failure.Failed() {
		r.stopped.Store(true)
		return Output{Findings: failure}
	}
	return output
}

// RenderText returns the text of each template, notes included, or nil if the render fails.
func (r *Release) RenderText(ctx context.Context, funcs Funcs) map[string]string {
	if r.stopped.Load() {
		return nil
	}
	files, failure := withinLimits(ctx, r.limits, func(ctx context.Context) map[string]string {
		files, _, err := r.execute(ctx, funcs)
		if err != nil {
			return nil
		}
		return files
	})
	if failure.Failed() {
		r.stopped.Store(true)
	}
	return files
}

// execute runs Helm's engine.
func (r *Release) execute(ctx context.Context, funcs Funcs) (files map[string]string, missingAPIs []string, err error) {
	release := common.ReleaseOptions{
		Name: r.options.Name, Namespace: r.options.Namespace, Revision: 1,
		IsInstall: !r.options.IsUpgrade, IsUpgrade: r.options.IsUpgrade,
	}
	capabilities := newCapabilities(r.options.KubeVersion, r.apis)
	newTop := func() (common.Values, error) {
		const skipSchemaValidation = true // checkValues does it
		top, err := chartvalues.ToRenderValuesWithSchemaValidation(r.chart, r.options.Values, release, nil, skipSchemaValidation)
		if err == nil {
			top["Capabilities"] = capabilities
		}
		return top, err
	}
	missingAPIs = capabilities.APIVersions.missesDuring(func() {
		files, err = r.executors.render(ctx, r.chart, newTop, funcs)
	})
	if err != nil {
		return nil, nil, err
	}
	return files, missingAPIs, checkOutputSize(files)
}
