package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// Result is a job's render beside what is stored. If a finding is an error, only Findings is of use.
type Result struct {
	Findings finding.List
	// Foreign lists the manifests in the output folder that lastmile did not write, relative to it.
	Foreign []string
	// Cached says that the stored files are known to be up to date. The fields below are then empty.
	Cached bool

	Package *pipeline.Package
	// Stored is the items of the output folder, or of the package if it is updated in place.
	Stored []*object.Object
	// Rendered is all items after the last step.
	Rendered []*object.Object
	// Plan makes the stored files those of the render. It is empty if they are up to date.
	Plan output.Plan
	// Unrecorded is for RecordStorage, once the plan is carried out.
	Unrecorded []output.StorageEntry

	secrets secretChanges
}

// Render renders the job as for storing it, and writes nothing. It sets in.Env and in.Storage.
func (j Job) Render(ctx context.Context, in fn.Input) Result {
	result := Result{Findings: slices.Clone(j.notes)}
	in.Storage = fn.InPlace
	if j.OutputDir != "" {
		in.Storage = fn.OutputFolder
	}
	export, err := j.render(ctx, in, &result)
	switch {
	case err != nil || result.Findings.Failed():
	case export == nil:
		result.Plan, err = output.Changes(result.Stored, result.Rendered)
	default:
		result.Plan, err = export.Changes(result.Rendered, j.Env)
		result.Unrecorded = j.missingEntries(result.Rendered)
	}
	result.Findings.Add(failure(err)...)
	return result
}

// Preview renders the job for printing, with the generated values that are stored. The result has no Plan.
func (j Job) Preview(ctx context.Context, in fn.Input) Result {
	result := Result{Findings: slices.Clone(j.notes)}
	in.Storage = fn.NotStored
	_, err := j.render(ctx, in, &result)
	result.Findings.Add(failure(err)...)
	return result
}

// render fills in all of the result but the plan. It returns the output folder, if the job has one.
func (j Job) render(ctx context.Context, in fn.Input, result *Result) (export *output.Export, err error) {
	result.Package, err = j.Open()
	if err != nil {
		return nil, err
	}
	in.Env, in.Environments = j.Env, j.Environments()
	if j.shared != nil {
		in.Memo = j.shared.memo
	}
	options := pipeline.Options{Input: in}
	result.Stored = result.Package.AllItems()
	if j.OutputDir != "" {
		export, err = j.openExport(result.Package, in.Memo)
		if err != nil {
			return nil, err
		}
		result.Foreign, err = export.Foreign()
		if err != nil {
			return nil, err
		}
		result.Stored = export.Objects()
		options.Exported, options.Preview, options.OutputDir = result.Stored, !in.Storage.Stored(), j.OutputDir
	}
	return export, j.run(ctx, options, result)
}

func (j Job) openExport(pkg *pipeline.Package, memo *fn.Memo) (*output.Export, error) {
	if err := errors.Join(pkg.CheckOutput(j.OutputDir), output.CheckComplete(j.OutputDir)); err != nil {
		return nil, err
	}
	export, err := output.OpenExportSharing(j.OutputDir, memo)
	if err != nil {
		return nil, err
	}
	stored := export.Environment()
	if j.workspace != nil && j.Env != "" && stored != "" && stored != j.Env {
		return nil, fmt.Errorf("%s holds the output of environment %q; if that was renamed, %s; or else delete the folder, with its generated values",
			j.Output, stored, renameInRecord(stored, j.Env))
	}
	return export, export.Claim(j.Dir)
}

// run runs the steps. If they generate Secrets whose values lie in a former output folder, it runs them again with those.
func (j Job) run(ctx context.Context, options pipeline.Options, result *Result) error {
	pkg := result.Package
	if j.workspace == nil && options.Storage != fn.InPlace {
		// A single package may have several output folders for one environment, each with values of its own.
		result.add(pkg.Run(ctx, options))
		return nil
	}
	first := options
	first.IsTrial = true
	var traced []func() // held back until it is known that the first run stands
	if options.Trace != nil {
		first.Trace = func(cause string, before, after *object.Object) {
			traced = append(traced, func() { options.Trace(cause, before, after) })
		}
	}
	rendered, findings := pkg.Run(ctx, first)
	secrets := secretKeys(newReleases(rendered, pkg.AllItems(), options.Exported))
	hadOutput := slices.ContainsFunc(rendered, record.IsStorage)
	former, err := j.formerOutput(secrets, hadOutput)
	if former == "" && err == nil && len(secrets) > 0 && options.Storage == fn.InPlace && hadOutput {
		// No folder in sight has the values, so the StorageRecords decide.
		traced = nil
		rendered, findings = pkg.Run(ctx, options)
	}
	if former == "" {
		for _, trace := range traced {
			trace()
		}
		result.add(rendered, findings)
		result.noteSecrets(options, "")
		return err
	}
	export, err := output.OpenExport(former)
	if err != nil {
		return err
	}
	options.Former = export.Objects()
	result.add(pkg.Run(ctx, options))
	result.noteSecrets(options, former)
	note := finding.Infof("generated values are taken over from %s", j.describe(former))
	if result.Findings.Failed() {
		note = finding.Errorf("the output folder that holds the earlier generated values is %s", j.describe(former))
	}
	result.Findings.Add(finding.List{note}.From(pipeline.Name)...)
	return nil
}

func (r *Result) add(rendered []*object.Object, findings finding.List) {
	r.Rendered = rendered
	r.Findings.Add(findings...)
}

// noteSecrets takes the options of the run that gave Rendered, and the folder that their Former came from.
func (r *Result) noteSecrets(options pipeline.Options, former string) {
	releases := pipeline.Releases(r.Rendered)
	r.secrets = secretChanges{former: former, releases: releases, dropped: pipeline.DroppedSecrets(options.Exported, releases)}
	for _, release := range newReleases(r.Rendered, r.Package.AllItems(), options.Exported, options.Former) {
		if len(pipeline.GeneratedSecrets(release)) > 0 {
			r.secrets.newCharts = append(r.secrets.newCharts, release.Chart.Name)
		}
	}
}
