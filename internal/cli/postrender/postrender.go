// Package postrender runs a package's patches and checks on a stream that
// something else rendered. The stream stands for the chart's output.
package postrender

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/mutate"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/render"
)

// Options say where the stream is going.
type Options struct {
	Env string
	// Namespace is filled in on the namespaced objects that lack one, unless it is "".
	Namespace string
	Host      fn.Host
}

// Run returns the patched stream's objects, or an error finding.
func Run(ctx context.Context, pkg *pipeline.Package, stream []byte, options Options) ([]*object.Object, finding.List) {
	renders, steps, err := splitSteps(pkg)
	if err != nil {
		return nil, failure(err)
	}
	incoming, findings := read(stream)
	if findings.Failed() {
		return nil, findings
	}
	items, leftOut := localItems(pkg)
	in := fn.Input{Items: items, Files: pkg.Files, Env: options.Env, Host: options.Host, Storage: fn.NotStored, Secrets: &redact.Set{}}
	release, configFindings := describeRelease(renders, steps, in)
	findings.Add(configFindings...)
	if findings.Failed() {
		return nil, findings
	}
	// Helm's command line has chosen the namespace, and RenderHelm's may be another.
	release.Spec.Namespace = options.Namespace
	incoming, _ = render.Decorate(incoming, release, object.ScopesOf(slices.Concat(items, incoming)))
	baseline, err := recordOf(incoming, release).Object()
	if err != nil {
		return nil, failure(err)
	}
	in.Items = slices.Concat(items, incoming, []*object.Object{baseline})
	patched, stepFindings := pkg.RunSteps(ctx, steps, in)
	findings.Add(stepFindings...)
	if findings.Failed() {
		return nil, findings
	}
	output := finish(incoming, patched)
	if len(output) == 0 {
		return nil, failure(errors.New("the patches deleted every object; narrow the match of the delete"))
	}
	return output, append(findings, warnOfHandWritten(leftOut)...)
}

func failure(err error) finding.List {
	return finding.List{finding.Errorf("%v", err)}.From(pipeline.Name)
}

func warnOfHandWritten(names []string) finding.List {
	if len(names) == 0 {
		return nil
	}
	warning := finding.Warningf("post-render does not add the package's hand-written objects: %s; move them to the extras, or list their files in .krmignore", finding.Enumerate(names))
	return finding.List{warning}.From(pipeline.Name)
}

// splitSteps returns the render-helm step, if there is one, and the others.
func splitSteps(pkg *pipeline.Package) (renders, steps []pipeline.Step, err error) {
	all, err := pkg.Steps()
	if err != nil {
		return nil, nil, err
	}
	for _, s := range all {
		if s.Function.Kind == render.Kind {
			renders = append(renders, s)
		} else {
			steps = append(steps, s)
		}
	}
	switch {
	case len(steps) == 0:
		err = fmt.Errorf("%s has no Mutate or ValidateIdentity step to run on the stream", pkg.Dir)
	case len(renders) > 1:
		err = fmt.Errorf("%s renders %d releases, and a stream is one; name a folder with the steps of that one", pkg.Dir, len(renders))
	}
	return renders, steps, err
}

// localItems returns the package's items without what earlier renders stored.
// Hand-written objects stay as local config, so that a CRD still gives its kind's scope and list keys.
func localItems(pkg *pipeline.Package) (items []*object.Object, leftOut []string) {
	for _, item := range pkg.Items {
		switch {
		case !item.HandWritten() || item.Is(object.Group, record.Kind) || item.Is(object.Group, record.MutationKind):
		case item.Deployable():
			items = append(items, item.WithAnnotation(object.LocalConfigAnnotation, "true"))
			leftOut = append(leftOut, item.String())
		default:
			items = append(items, item)
		}
	}
	return items, leftOut
}

// describeRelease returns the package's RenderHelm config. With none, the
// stream is the release that a Mutate config asks for.
func describeRelease(renders, steps []pipeline.Step, in fn.Input) (render.Config, finding.List) {
	if len(renders) > 0 {
		in.Config = renders[0].Config
		release, findings := render.LoadConfig(in)
		return release, in.Mask(findings.From(renders[0].Function.Name))
	}
	release := render.Config{Name: "stream"}
	for _, s := range steps {
		if s.Function.Kind == mutate.Kind && s.Config != nil {
			if name := s.Config.Text("spec", "release"); name != "" && name != "*" {
				release.Name = name
			}
		}
	}
	return release, nil
}

// recordOf returns the RenderRecord that the checks compare with.
func recordOf(objects []*object.Object, release render.Config) *record.Record {
	r := &record.Record{
		Release: release.Name, Environment: release.Environment.Name, Environments: release.Environment.Keys,
		Namespace: release.Spec.Namespace, Labels: release.Spec.Labels, OutputPath: "rendered",
		KubeVersion: release.Spec.KubeVersion,
	}
	for _, o := range objects {
		r.Objects = append(r.Objects, record.Describe(o))
	}
	return r
}
