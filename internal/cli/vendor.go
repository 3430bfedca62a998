package cli

import (
	"path/filepath"

	"github.com/lastmile-fn/lastmile/internal/cli/workspace"

	"github.com/spf13/cobra"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

func newVendor() *cobra.Command {
	var (
		check    bool
		packages []string
	)
	cmd := &cobra.Command{
		Use:   "vendor [DIR]",
		Short: "Store each chart in the package, to render with no network",
		Long: `Vendor fetches and verifies the chart of each RenderHelm config, in each of its
environments and with its dependencies, and stores it in NAME.chart.yaml. From
then on every render uses that file, also in a container with no network.
In a workspace it does that for every package, and writes all files or none.`,
		Example: `  lastmile vendor
  lastmile vendor --check deploy/shop`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := packageDir(args)
			makePlan := func() (output.Plan, error) { return planVendoring(cmd, dir, packages, check) }
			if !check {
				return update(cmd, dir, makePlan)
			}
			if err := output.CheckComplete(dir); err != nil {
				return err
			}
			_, err := makePlan()
			return err
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail unless the stored charts are what their sources serve and have signed")
	addPackageFlag(cmd, &packages)
	return cmd
}

// planVendoring returns the files that vendor the package or the workspace in dir.
func planVendoring(cmd *cobra.Command, dir string, packages []string, check bool) (output.Plan, error) {
	if workspace.Is(dir) {
		return planWorkspaceVendoring(cmd, dir, packages, check)
	}
	if packages != nil {
		return output.Plan{}, errNoWorkspace
	}
	pkg, err := pipeline.Open(dir)
	if err != nil {
		return output.Plan{}, err
	}
	return (&vendorRun{cmd: cmd, check: check}).plan(pkg)
}

func planWorkspaceVendoring(cmd *cobra.Command, dir string, packages []string, check bool) (output.Plan, error) {
	w, err := workspace.Open(dir)
	if err != nil {
		return output.Plan{}, err
	}
	folders, err := w.Select(newFilter(packages, ""))
	if err != nil {
		return output.Plan{}, err
	}
	jobs := make([]workspace.Job, len(folders))
	for i, folder := range folders {
		jobs[i] = workspace.Job{Package: folder, Dir: filepath.Join(dir, folder)}
	}
	type result struct {
		plan     output.Plan
		findings finding.List
	}
	results := workspace.Each(jobs, terminal(cmd.ErrOrStderr()), func(job workspace.Job) result {
		v := vendorRun{cmd: cmd, check: check}
		plan, err := v.planJob(job)
		if err != nil {
			v.findings.Add(commandFailure(err)...)
		}
		return result{plan, workspace.Detach(v.findings)}
	})
	var whole output.Plan
	findings := make([]finding.List, len(jobs))
	for i, r := range results {
		findings[i] = r.findings
		whole.AddBeneath(folders[i], r.plan)
	}
	return whole, reportJobs(cmd, jobs, findings)
}
