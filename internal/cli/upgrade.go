package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/cli/upgrade"
	"github.com/lastmile-fn/lastmile/internal/cli/workspace"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render"
)

type upgradeFlags struct{ version, release, env, output string }

func newUpgrade() *cobra.Command {
	var flags upgradeFlags
	cmd := &cobra.Command{
		Use:   "upgrade [DIR]",
		Short: "Move a package to another version of its chart",
		Long: `Upgrade rewrites the chart's version and digest in the RenderHelm config, vendors the
chart, and prints the summary of what a render would then change. It leaves the stored
output as it is. If the package does not render with the new chart, it changes nothing.`,
		Example: `  lastmile upgrade apps/shop
  lastmile upgrade apps/shop --version 2.1.0 --env staging`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := packageDir(args)
			switch {
			case flags.version == "" && cmd.Flags().Changed("version"):
				return errors.New("--version needs a version; leave it out for the newest stable one")
			case flags.output == "" && cmd.Flags().Changed("output"):
				return errNoOutputFolder
			case workspace.Is(dir):
				return errors.New("upgrade works on one package; name its folder")
			}
			return upgradePackage(cmd, dir, flags)
		},
	}
	cmd.Flags().StringVar(&flags.version, "version", "", "the `version` or range to move to (default: the newest stable one)")
	cmd.Flags().StringVar(&flags.release, "release", "", "the `name` of the RenderHelm config, if the package has several")
	cmd.Flags().StringVarP(&flags.env, "env", "e", "", "change only the chart of this `environment`")
	cmd.Flags().StringVarP(&flags.output, "output", "o", "", "compare with this `folder`, which render --output wrote")
	cobra.CheckErr(cmd.MarkFlagDirname("output"))
	return cmd
}

func upgradePackage(cmd *cobra.Command, dir string, flags upgradeFlags) error {
	var summary string
	err := update(cmd, dir, func() (output.Plan, error) {
		pkg, err := pipeline.Open(dir)
		if err != nil {
			return output.Plan{}, err
		}
		config, err := editConfig(cmd, pkg, flags)
		if err != nil || config.Data == nil {
			return output.Plan{}, err
		}
		plan, upgraded, err := vendorEdited(cmd, pkg, config)
		if err != nil {
			return output.Plan{}, err
		}
		summary, err = summarize(cmd, upgraded, flags)
		return plan, err
	})
	if errors.Is(err, exitTrouble) {
		return errors.New("nothing was changed, because the package does not render with the new chart; correct its configs for that version, and upgrade again")
	} else if err != nil {
		return err
	}
	_, err = io.WriteString(cmd.OutOrStdout(), summary)
	return err
}

// editConfig returns the config's file with the new version. It has no Data if that is the present one.
func editConfig(cmd *cobra.Command, pkg *pipeline.Package, flags upgradeFlags) (output.File, error) {
	config, err := chooseRelease(pkg, flags.release)
	if err != nil {
		return output.File{}, err
	}
	in := fn.Input{Config: config, Items: pkg.Items, Files: pkg.Files, Env: flags.env, Secrets: &redact.Set{}, Progress: progress(cmd)}
	var text []byte
	_, findings := fn.StepLimits().Supervise(cmd.Context(), func(ctx context.Context) (_ []*object.Object, findings finding.List) {
		text, findings = upgrade.Edit(ctx, in, flags.version)
		return nil, findings
	})
	if err := report(cmd, in.Mask(findings.From(pipeline.Name))); err != nil {
		return output.File{}, err
	}
	return output.File{Path: config.File().Path, Data: text}, nil
}

func chooseRelease(pkg *pipeline.Package, name string) (*object.Object, error) {
	configs, err := renderConfigs(pkg)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, config := range configs {
		names = append(names, render.Name(config))
	}
	switch {
	case len(configs) == 0:
		return nil, fmt.Errorf("%s has no %s config, so there is no chart to upgrade", pkg.Dir, render.Kind)
	case name == "" && len(configs) > 1:
		return nil, fmt.Errorf("%s has several charts; choose one with --release: %s", pkg.Dir, finding.Enumerate(names))
	case name == "":
		return configs[0], nil
	}
	if err := checkChoices("release", names, name); err != nil {
		return nil, err
	}
	return configs[slices.Index(names, name)], nil
}

// vendorEdited returns the plan that writes the config and the vendored chart, and the package as it then is.
func vendorEdited(cmd *cobra.Command, pkg *pipeline.Package, config output.File) (output.Plan, *pipeline.Package, error) {
	objects, err := output.Parse(config.Path, config.Data)
	if err != nil {
		return output.Plan{}, nil, err
	}
	edited := *pkg
	edited.Items = append(slices.DeleteFunc(slices.Clone(pkg.Items), func(o *object.Object) bool { return o.File().Path == config.Path }), objects...)
	vendor := vendorRun{cmd: cmd}
	plan, err := vendor.plan(&edited)
	if err != nil {
		return output.Plan{}, nil, err
	}
	// A file that holds the vendored chart too is in the plan already, with the edit.
	if !slices.ContainsFunc(plan.Write, func(file output.File) bool { return file.Path == config.Path }) {
		plan.Write = append(plan.Write, config)
	}
	edited.Items = slices.DeleteFunc(vendor.items, func(o *object.Object) bool { return o.File().Subpackage != "" })
	return plan, &edited, nil
}

// summarize compares the upgraded package with its stored output, in each environment if a workspace lists it.
func summarize(cmd *cobra.Command, pkg *pipeline.Package, flags upgradeFlags) (string, error) {
	enclosing, name, err := workspace.Enclosing(pkg.Dir)
	if err != nil {
		return "", err
	}
	c := comparer{edited: pkg}
	if enclosing == nil || flags.output != "" {
		c.selection, err = selectJobs(pkg.Dir, nil, flags.env, flags.output)
	} else {
		c.selection, err = selectInWorkspace(enclosing, newFilter([]string{name}, flags.env))
	}
	if err != nil {
		return "", err
	}
	result, _, err := c.compareJobs(cmd)
	return result.Summary(takesColor(cmd.OutOrStdout())), err
}
