package pipeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/base/suggest"
	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/encrypt"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/config"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/mutate"
	"github.com/lastmile-fn/lastmile/internal/render"
	"github.com/lastmile-fn/lastmile/internal/validate"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Step is one call of one of our functions.
type Step struct {
	Function fn.Function
	// Config is nil if the step has none.
	Config *object.Object
	// validator says that the step's items are dropped, as kpt drops a validator's.
	validator bool
	// selects is nil if the step sees every item.
	selects func(*object.Object) bool
}

// functions lists all of ours, in the order that they run in where no Kptfile gives one.
func functions() []fn.Function {
	return []fn.Function{render.Function(), mutate.Function(), encrypt.Function(), validate.Function()}
}

// Steps returns those of the Kptfile, or with no Kptfile those of the configs among the items.
func (p *Package) Steps() ([]Step, error) {
	if kptfile := p.kptfile(); kptfile != nil {
		return p.kptfileSteps(kptfile)
	}
	steps, err := configSteps(p.Items)
	if err == nil && len(steps) == 0 && len(p.Subpackages) == 0 {
		return nil, fmt.Errorf("%s has no Kptfile and no config of kind %s", p.Dir, strings.Join(configKinds(), ", "))
	}
	return steps, err
}

func configKinds() []string {
	var kinds []string
	for _, function := range functions() {
		kinds = append(kinds, function.Kind)
	}
	return kinds
}

// configSteps returns a step for each config among the items, in the order of functions and then by name.
// A config that another includes is no step, and neither is one of a subpackage.
func configSteps(items []*object.Object) ([]Step, error) {
	kinds := configKinds()
	byKind := map[string][]*object.Object{}
	for _, item := range items {
		switch {
		case !isOurs(item) || item.File().Subpackage != "" || output.IsStored(item):
		case slices.Contains(kinds, item.Kind()):
			byKind[item.Kind()] = append(byKind[item.Kind()], withOriginalName(item))
		default:
			return nil, fmt.Errorf("%s: there is no kind %q%s", cmp.Or(item.File().Path, item.String()), item.Kind(), suggest.Hint(item.Kind(), kinds))
		}
	}
	var steps []Step
	for _, function := range functions() {
		configs := byKind[function.Kind]
		slices.SortStableFunc(configs, func(a, b *object.Object) int { return cmp.Compare(a.Name(), b.Name()) })
		for _, c := range configs {
			if !isIncluded(c, configs) {
				steps = append(steps, Step{Function: function, Config: c})
			}
		}
	}
	return steps, nil
}

// withOriginalName undoes Kustomize's namePrefix and nameSuffix on a config, which would rename the release.
func withOriginalName(c *object.Object) *object.Object {
	if former := c.FormerNames(); len(former) > 0 {
		return c.WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String(former[0]))
	}
	return c
}

// isOurs takes in a misspelt apiVersion, so that it is reported and not deployed.
func isOurs(o *object.Object) bool {
	return strings.HasPrefix(strings.ToLower(o.APIVersion()), "lastmile")
}

// isIncluded is false for configs that include each other, so that one runs and reports the loop.
func isIncluded(c *object.Object, configs []*object.Object) bool {
	return slices.ContainsFunc(configs, func(other *object.Object) bool { return config.Includes(other, c) && !config.Includes(c, other) })
}
