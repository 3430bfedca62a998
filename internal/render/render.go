// Package render is the core of render-helm: it renders one release and puts
// it, with its RenderRecord, where its earlier output was.
package render

import (
	"cmp"
	"context"
	"slices"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/source"
)

const defaultNamespace = "default"

const help = `render-helm renders a Helm chart into the package, one file per object, and
replaces what it rendered before. Generated passwords and certificates are kept.

It is a KRM function: it reads a ResourceList on stdin and writes one on stdout.
Its config is a RenderHelm:

  apiVersion: lastmile.dev/v1alpha1
  kind: RenderHelm
  metadata:
    name: shop
    annotations: {config.kubernetes.io/local-config: "true"}
  spec:
    chart: {source: oci://registry.example.com/charts/shop, version: 1.4.0}
    namespace: shop
    values: {replicaCount: 2}

or the same settings as keys and values:

  kpt fn eval --exec render-helm -- chart.source=chart releaseName=shop values.replicaCount=2

docs/render-helm.md has every field.
`

// Function returns render-helm.
func Function() fn.Function {
	return fn.Function{Name: "render-helm", Kind: Kind, Help: help, Core: run}
}

func run(ctx context.Context, in fn.Input) ([]*object.Object, finding.List) {
	c, findings := LoadConfig(in)
	if err := object.CheckSaveOnFailure(in.Items); err != nil && in.Storage == fn.InPlace {
		findings.Add(finding.Errorf("%v", err))
	}
	if findings.Failed() {
		return nil, findings
	}

	items, itemFindings := sortItems(in, c)
	layers, valueFindings := readValues(in, c)
	loaded, chartFindings := source.Load(ctx, in, c.Name, c.Spec.Chart)
	findings = slices.Concat(findings, itemFindings, valueFindings, chartFindings)
	if findings.Failed() {
		return nil, findings
	}

	options := helmOptions(c.Spec, mergeValues(layers), items.handWritten)
	options.Offline, options.Memo, options.Reuse = loaded.Vendored, in.Memo, in.Reuse
	release, releaseFindings := engine.Prepare(loaded.Chart, options)
	findings.Add(releaseFindings...)
	if findings.Failed() {
		return nil, findings
	}

	items.chartDigest = loaded.Digest
	result := keepGenerated(in, c, items, func(funcs engine.Funcs) engine.Output {
		output := release.Render(ctx, funcs)
		output.Findings.Add(reportSkippedHooks(output.SkippedHooks)...)
		return output
	})
	in.Secrets.AddObjects(result.Objects)
	findings.Add(result.Findings...)
	findings.Add(reportUpgradeChecks(c.Spec, release)...)
	findings.Add(checkUnusedValues(ctx, in, c, layers, loaded.Chart, release)...)
	if findings.Failed() {
		return nil, findings
	}

	result.Objects = markDecryptedValues(ctx, result.Objects, layers, release)
	output, outputFindings := assemble(in, c, items, loaded, result)
	return output, append(findings, outputFindings...)
}

func helmOptions(spec Spec, values map[string]any, handWritten []*object.Object) engine.Options {
	kubeVersion, _ := common.ParseKubeVersion(spec.KubeVersion) // LoadConfig checked it
	return engine.Options{
		Name: spec.ReleaseName, Namespace: cmp.Or(spec.Namespace, defaultNamespace), Values: values,
		KubeVersion: *kubeVersion, APIVersions: slices.Concat(spec.APIVersions, apisOfCRDs(handWritten)),
		IncludeCRDs: spec.IncludeCRDs == nil || *spec.IncludeCRDs, SkipSchemaValidation: spec.SkipSchemaValidation,
		IsUpgrade: spec.IsUpgrade != nil && *spec.IsUpgrade, SkipHook: spec.skipsHook,
	}
}
