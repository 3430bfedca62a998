package engine

import (
	"context"
	"errors"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// Helm's engine parses a chart at each render, which takes longer than executing it, and has no way to
// keep the result. So one render of the chart is held open in a template of ours, which executes any
// other with Helm's `include`. Each render that we are asked for is then of a chart of stubs, which call on it.
// Helm still decides which templates run, in what order and with what data.

const (
	// executorTemplate ends in a failure, or Helm would go on to the chart's own templates.
	executorTemplate = `{{ range .Release }}{{ include .Name .Data | .Return }}{{ end }}{{ fail "closed" }}`
	stubTemplate     = `{{ executeParsed . }}`
)

var errExecutorFailed = errors.New("a template failed")

// executor is a render that is held open. It serves one render at a time, and none after a failure.
type executor struct {
	requests chan request
	// results is closed when the render ends.
	results chan string
	// funcs is those of the render that is being served.
	funcs *template.FuncMap
}

// request is the data of one round of executorTemplate.
type request struct {
	Name    string
	Data    common.Values
	results chan<- string
}

// Return is called by executorTemplate.
func (r request) Return(text string) string {
	r.results <- text
	return ""
}

// startExecutor parses a chart in the background. Each render must give functions of the same names and types as funcs.
// withFixed adds those that are the same for all.
func startExecutor(c *chart.Chart, funcs template.FuncMap, withFixed func(template.FuncMap) template.FuncMap) *executor {
	requests, results, current := make(chan request, 1), make(chan string), new(template.FuncMap)
	forwarders := template.FuncMap{}
	for name, f := range funcs {
		forwarders[name] = forward(reflect.TypeOf(f), func() any { return (*current)[name] })
	}
	go func() {
		defer close(results)
		helm := engine.Engine{CustomTemplateFuncs: withFixed(forwarders)}
		_, _ = helm.RenderWithContext(context.Background(), withExecutorTemplate(c), common.Values{"Release": requests})
	}()
	e := &executor{requests, results, current}
	runtime.AddCleanup(e, func(requests chan request) { close(requests) }, requests)
	return e
}

// forward returns a function that calls whichever one target gives at the time.
func forward(signature reflect.Type, target func() any) any {
	return reflect.MakeFunc(signature, func(arguments []reflect.Value) []reflect.Value {
		if signature.IsVariadic() {
			return reflect.ValueOf(target()).CallSlice(arguments)
		}
		return reflect.ValueOf(target()).Call(arguments)
	}).Interface()
}

// withExecutorTemplate puts that template deeper than any other, so that Helm executes it first.
func withExecutorTemplate(original *chart.Chart) *chart.Chart {
	depth := 0
	for _, name := range templateNames(original) {
		depth = max(depth, strings.Count(name, "/"))
	}
	c := *original
	file := &common.File{Name: path.Join(strings.Repeat("lastmile/", depth), "executor"), Data: []byte(executorTemplate)}
	c.Templates = append(slices.Clone(c.Templates), file)
	return &c
}

// render takes a chart from stubsOf. Its error does not say what went wrong.
func (e *executor) render(ctx context.Context, stubs *chart.Chart, top common.Values, funcs template.FuncMap) (map[string]string, error) {
	*e.funcs = funcs
	defer func() { *e.funcs = nil }()
	helm := engine.Engine{CustomTemplateFuncs: template.FuncMap{"executeParsed": e.execute}}
	return helm.RenderWithContext(ctx, stubs, top)
}

func (e *executor) execute(data common.Values) (string, error) {
	name := data["Template"].(common.Values)["Name"].(string)
	e.requests <- request{name, data, e.results}
	text, succeeded := <-e.results
	if !succeeded {
		return "", errExecutorFailed
	}
	return text, nil
}

// stubsOf returns the chart with stubTemplate in place of each template that Helm would execute, and with no other.
func stubsOf(original *chart.Chart) *chart.Chart {
	c := *original
	c.Templates = nil
	for _, file := range original.Templates {
		if !isPartial(file.Name) {
			c.Templates = append(c.Templates, &common.File{Name: file.Name, Data: []byte(stubTemplate)})
		}
	}
	c.SetDependencies()
	for _, subchart := range original.Dependencies() {
		c.AddDependency(stubsOf(subchart))
	}
	return &c
}

// templateNames returns the names that Helm gives the templates of a chart and its subcharts.
func templateNames(c *chart.Chart) []string {
	var names []string
	for _, file := range c.Templates {
		names = append(names, path.Join(c.ChartFullPath(), file.Name))
	}
	for _, subchart := range c.Dependencies() {
		names = append(names, templateNames(subchart)...)
	}
	return names
}
