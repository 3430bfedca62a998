package render

import (
	"context"
	"fmt"
	"strconv"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
	"github.com/lastmile-fn/lastmile/internal/render/unused"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// checkUnusedValues reports the values that the chart can never read.
func checkUnusedValues(ctx context.Context, in fn.Input, c Config, layers []valuesLayer, loaded *chart.Chart, release *engine.Release) finding.List {
	request := unused.Request{
		Loaded: loaded, Enabled: release.Chart(), Values: mergeValues(layers), Memo: in.Memo,
		Render: func(values map[string]any) map[string]string {
			return release.WithValues(values).RenderText(ctx, generated.StandIns)
		},
	}
	for i, glob := range c.Spec.AllowUnusedValues {
		request.Allowed = append(request.Allowed, unused.Allowance{Glob: glob, Included: c.Included("allowUnusedValues", strconv.Itoa(i))})
	}
	for _, layer := range layers {
		source := unused.Source{
			Name: layer.name, Values: layer.values, CarriesAnchor: unused.AnchorsInText(layer.text),
			Included: func(yamlnode.Path) bool { return c.Included(layer.field...) },
		}
		if layer.field[0] == "values" {
			source.Name = fmt.Sprintf("%s %s", Kind, c.Name)
			if file := in.Config.File().Path; file != "" {
				source.Name += " in " + file
			}
			source.Included = func(path yamlnode.Path) bool { return c.Included(layer.field.Child(path...)...) }
			source.CarriesAnchor = unused.AnchorsInConfig(c.Spec.Values.Node, in.Config.Get("spec"))
		}
		request.Sources = append(request.Sources, source)
	}
	return unused.Check(request)
}
