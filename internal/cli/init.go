package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/cli/pipeline"
	"github.com/lastmile-fn/lastmile/internal/cli/scaffold"
	"github.com/lastmile-fn/lastmile/internal/cli/workspace"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

func newInit() *cobra.Command {
	var options scaffold.Options
	cmd := &cobra.Command{
		Use:   "init SOURCE [DIR]",
		Short: "Write a new package for a chart",
		Long: `Init writes a package that runs under lastmile, kpt and Kustomize: the chart,
pinned and vendored, the configs, a Kptfile, a kustomization.yaml and a .krmignore.
It overwrites nothing. It then tries a render, and says what to do next.

If the chart has Secret data, the package encrypts it: as --age or
--sealed-secrets-cert says, or else by the repository's .sops.yaml, or else to your
age key in the place where SOPS looks. Init creates that key if there is none.

SOURCE is an oci:// reference, a chart repository's URL with --chart, the URL of
a .tgz, or a local folder or .tgz. Logins are those of Helm and Docker.`,
		Example: `  lastmile init oci://ghcr.io/stefanprodan/charts/podinfo podinfo --namespace podinfo
  lastmile init https://charts.example.com shop --chart shop --version '^1.4'
  lastmile init charts/shop packages/shop`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Chart.Source, options.Dir, options.Progress = args[0], packageDir(args[1:]), terminal(cmd.ErrOrStderr())
			encryption, err := writePackage(cmd, options)
			if err != nil {
				return err
			}
			return tryRender(cmd, options, encryption)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Chart.Name, "chart", "", "the chart's `name` in a repository")
	flags.StringVar(&options.Chart.Version, "version", "", "the chart's `version`, or a range (default: the newest stable one)")
	flags.StringVar(&options.Name, "name", "", "the release's `name` (default: the chart's)")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the release's `namespace`")
	flags.BoolVar(&options.Chart.PlainHTTP, "plain-http", false, "talk to the registry without TLS")
	flags.StringVar(&options.Chart.CAFile, "ca-file", "", "also trust the certificates in this PEM `file`, and put them in the config")
	flags.StringArrayVar(&options.Age, "age", nil, "encrypt Secrets with SOPS to this age `recipient`; repeat it for several")
	flags.StringVar(&options.SealedSecretsCert, "sealed-secrets-cert", "", "make SealedSecrets for the controller whose certificate is in this `file`")
	cmd.MarkFlagsMutuallyExclusive("age", "sealed-secrets-cert")
	return cmd
}

func writePackage(cmd *cobra.Command, options scaffold.Options) (scaffold.Encryption, error) {
	var encryption scaffold.Encryption
	err := updateNew(cmd, options.Dir, func() (output.Plan, error) {
		pkg, findings := scaffold.New(cmd.Context(), options)
		encryption = pkg.Encryption
		return pkg.Plan, report(cmd, findings.From(pipeline.Name))
	})
	switch {
	case encryption.NewKey: // too important for --quiet
		cmd.PrintErrln(pipeline.Name + ": " + encryption.Notice)
	case encryption.Notice != "":
		note(cmd, "%s", encryption.Notice)
	}
	return encryption, err
}

// tryRender renders as --write would, but keeps nothing. What stops it is only
// a warning, since the user will correct that in the package.
func tryRender(cmd *cobra.Command, options scaffold.Options, encryption scaffold.Encryption) error {
	var findings finding.List
	if pkg, err := pipeline.Open(options.Dir); err != nil {
		findings = commandFailure(err)
	} else {
		_, findings = pkg.Run(cmd.Context(), pipeline.Options{Input: fn.Input{Storage: fn.InPlace}})
	}
	failed := findings.Failed()
	findings = withoutNotes(findings)
	for i := range findings {
		findings[i].Severity = finding.Warning
	}
	if err := report(cmd, findings); err != nil {
		return err
	}
	store := "`lastmile render --write` there"
	w, name, _ := workspace.Storing(options.Dir) // a render reports a faulty lastmile.yaml
	if w != nil {
		store = fmt.Sprintf("`lastmile render --write --package %s` in %s", name, w.Dir)
	}
	if failed {
		note(cmd, "the package is written; correct the above, with the chart's values in render.yaml, then run %s", store)
		return nil
	}
	note(cmd, "the package renders; put values in render.yaml and patches in mutate.yaml, then run %s", store)
	if encryption.Notice != "" && w == nil {
		note(cmd, "after that, commit the package, and deploy it with %s", deployCommands(options.Namespace, encryption))
	}
	return nil
}

func deployCommands(namespace string, encryption scaffold.Encryption) string {
	apply := "`lastmile render --decrypt | kubectl apply -f -`"
	if encryption.Sealed {
		apply = "`lastmile render | kubectl apply -f -`"
	}
	if namespace == "" || namespace == "default" {
		return apply
	}
	return "`kubectl create namespace " + namespace + "` and " + apply
}
