package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/lastmile-fn/lastmile/internal/fn"
)

var errFailsByChance = errors.New("a template fails in some renders of the same input, and not in others")

// executors keeps the executors of one set of templates between renders. It is safe for concurrent use.
type executors struct {
	conversions *conversions
	mutex       sync.Mutex
	// idle is by the names of the functions that a render gives.
	idle map[string][]*executor
}

// sharedExecutors takes a chart as it was loaded, and with the subcharts that this environment enables.
func sharedExecutors(memo *fn.Memo, loaded, enabled *chart.Chart) *executors {
	type key struct {
		loaded    *chart.Chart
		templates string
	}
	pool, _ := fn.Memoize(memo, key{loaded, strings.Join(templateNames(enabled), "\n")}, func() (*executors, error) {
		return &executors{conversions: &conversions{}, idle: map[string][]*executor{}}, nil
	})
	return pool
}

// render gives the result of Helm's engine. Templates may change their data, so each execution gets its own from newTop.
func (p *executors) render(ctx context.Context, c *chart.Chart, newTop func() (common.Values, error), newFuncs Funcs) (map[string]string, error) {
	funcs := newFuncs()
	names := strings.Join(slices.Sorted(maps.Keys(funcs)), " ")
	e := p.take(names)
	if e == nil {
		e = startExecutor(c, funcs, p.withFixedFuncs)
	}
	top, err := newTop()
	if err != nil {
		return nil, err
	}
	files, err := e.render(ctx, stubsOf(c), top, funcs)
	if err != nil {
		return nil, p.explain(ctx, c, newTop, newFuncs())
	}
	p.put(names, e)
	return files, nil
}

// explain repeats a failed render without an executor, whose own template would show in Helm's message.
func (p *executors) explain(ctx context.Context, c *chart.Chart, newTop func() (common.Values, error), funcs template.FuncMap) error {
	top, err := newTop()
	if err != nil {
		return err
	}
	helm := engine.Engine{CustomTemplateFuncs: p.withFixedFuncs(funcs)}
	if _, err := helm.RenderWithContext(ctx, c, top); err != nil {
		return err
	}
	return errFailsByChance
}

func (p *executors) withFixedFuncs(funcs template.FuncMap) template.FuncMap {
	all := p.conversions.funcs()
	maps.Copy(all, withSizeLimits(funcs))
	return all
}

// take returns nil if none is idle.
func (p *executors) take(names string) *executor {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	idle := p.idle[names]
	if len(idle) == 0 {
		return nil
	}
	e := idle[0]
	p.idle[names] = slices.Delete(idle, 0, 1)
	return e
}

func (p *executors) put(names string, e *executor) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle[names] = append(p.idle[names], e)
}
