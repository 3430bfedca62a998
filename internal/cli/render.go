package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/cli/workspace"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/sops"
)

type renderFlags struct {
	env, output             string
	packages, skip          []string
	write, decrypt, noCache bool
}

func newRender() *cobra.Command {
	var flags renderFlags
	skippable := []string{"mutations", "overlay", "extras"}
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Render, patch and validate a package or a workspace",
		Long: `Render runs the steps of the package's Kptfile, or with no Kptfile the configs in
the folder, and prints the deployable objects in install order. In a folder with
a lastmile.yaml it renders every package and environment that the file lists.`,
		Example: `  lastmile render --decrypt | kubectl apply -f -
  lastmile render --write
  lastmile render --env production --output ../deploy/production
  lastmile render --write --package shop --env production
  lastmile render --skip mutations,overlay,extras`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := checkChoices("skip", skippable, flags.skip...); err != nil {
				return err
			}
			if flags.decrypt && (flags.write || cmd.Flags().Changed("output")) {
				return errors.New("--decrypt prints Secrets in the clear, so it goes with neither --write nor --output")
			}
			if workspace.Is(packageDir(args)) {
				return renderWorkspace(cmd, packageDir(args), flags)
			}
			return renderPackage(cmd, packageDir(args), flags)
		},
	}
	cmd.Flags().StringVarP(&flags.env, "env", "e", "", "the `environment` to render")
	cmd.Flags().StringSliceVar(&flags.skip, "skip", nil, "leave out `mutations,overlay,extras`")
	cmd.Flags().BoolVar(&flags.write, "write", false, "update the package as kpt fn render would, or every output of the workspace")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "keep the deployable objects in this `folder`")
	cmd.Flags().BoolVar(&flags.decrypt, "decrypt", false, "print SOPS-encrypted Secrets in the clear, for kubectl apply")
	addPackageFlag(cmd, &flags.packages)
	addNoCacheFlag(cmd, &flags.noCache)
	cobra.CheckErr(errors.Join(cmd.MarkFlagDirname("output"),
		cmd.RegisterFlagCompletionFunc("skip", cobra.FixedCompletions(skippable, cobra.ShellCompDirectiveNoFileComp))))
	return cmd
}

func renderPackage(cmd *cobra.Command, dir string, flags renderFlags) error {
	job := workspace.Job{Dir: dir, Env: flags.env, OutputDir: flags.output}
	in := fn.Input{Skip: flags.skip, Progress: terminal(cmd.ErrOrStderr())}
	toFolder := cmd.Flags().Changed("output")
	if flags.packages != nil {
		return errNoWorkspace
	}
	if !toFolder {
		var err error
		job, err = workspaceJob(job, flags.write)
		if err != nil {
			return err
		}
	}
	switch {
	case flags.write && (flags.env != "" || flags.skip != nil || toFolder):
		return errors.New("--write stores what `kpt fn render` would, so it goes with none of --env, --skip and --output")
	case toFolder && flags.output == "":
		return errNoOutputFolder
	case toFolder && flags.skip != nil:
		return errors.New("--skip is for looking at a render, and does not go with --output")
	case flags.write || toFolder:
		return renderAndStore(cmd, job, in)
	}
	result := job.Preview(cmd.Context(), in)
	if err := report(cmd, result.Findings); err != nil {
		return err
	}
	text, err := deployableText(result.Rendered, flags.decrypt)
	if err == nil {
		_, err = cmd.OutOrStdout().Write(text)
	}
	return err
}

// deployableText returns the deployable ones of the items as a stream, in install order.
func deployableText(items []*object.Object, decrypt bool) ([]byte, error) {
	objects := pipeline.Deployable(items)
	if decrypt {
		for i, o := range objects {
			plain, _, err := sops.DecryptObject(o)
			if err != nil {
				return nil, fmt.Errorf("--decrypt: %s: %w", o, err)
			}
			objects[i] = plain
		}
	}
	return object.Stream(objects)
}

// openPackage reads a package for a command that does not write to it.
func openPackage(dir string) (*pipeline.Package, error) { return workspace.Job{Dir: dir}.Open() }

// renderAndStore stores one package, in place or in the job's output folder.
func renderAndStore(cmd *cobra.Command, job workspace.Job, in fn.Input) error {
	var result workspace.Result
	makePlan := func() (output.Plan, error) {
		result = job.Render(cmd.Context(), in)
		return result.Plan, report(cmd, result.Findings)
	}
	if job.OutputDir == "" {
		return update(cmd, job.Dir, makePlan)
	}
	if err := updateNew(cmd, job.OutputDir, makePlan); err != nil {
		return err
	}
	return report(cmd, workspace.RecordStorage(result.Unrecorded))
}

// updateNew is update for a folder that need not exist. If it fails, it leaves no new folder behind.
func updateNew(cmd *cobra.Command, dir string, makePlan func() (output.Plan, error)) error {
	undo, err := output.MakeFolder(dir)
	if err == nil {
		err = update(cmd, dir, makePlan)
	}
	if err != nil {
		undo()
	}
	return err
}

// update makes and applies a plan while no other lastmile can write to dir.
func update(cmd *cobra.Command, dir string, makePlan func() (output.Plan, error)) (err error) {
	folder, err := output.Lock(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, folder.Close()) }()
	cmd.PrintErr(workspace.Skipped(folder).String())
	plan, err := makePlan()
	if err != nil {
		return err
	}
	if err := folder.Apply(plan); err != nil {
		return err
	}
	note(cmd, "%s: files written: %d, removed: %d", dir, len(plan.Write), len(plan.Remove))
	return nil
}
