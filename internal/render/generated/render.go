package generated

import (
	"maps"
	"slices"
	"text/template"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
)

// render is the chart's output for one source of values.
type render struct {
	engine.Output
	// round is the number of the round that gave the output.
	round int
	// calls has every call of every round, and values what each returned.
	calls  []call
	values map[callID]string
	// asked is the lookups of the last round.
	asked map[query]bool
	// offered has the objects of earlier rounds that later ones could look up.
	offered map[object.ID]*object.Object
	// firstRound has the objects of round 1, if another round followed.
	firstRound map[object.ID]*object.Object
}

// renderer executes the templates in rounds, until their lookups find the objects that they render.
type renderer struct {
	execute func(engine.Funcs) engine.Output
	cluster cluster
	earlier *earlierOutput
	source  valueSource
	result  render
}

func (r *renderer) value(c call) (string, error) {
	if value, found := r.result.values[c.callID]; found {
		return value, nil
	}
	value, err := r.source(c)
	r.result.calls, r.result.values[c.callID] = append(r.result.calls, c), value
	return value, err
}

// round executes the templates once. It reports whether they succeeded.
func (r *renderer) round(own map[object.ID]answer) bool {
	if r.result.values == nil {
		r.result.values, r.result.offered = map[callID]string{}, map[object.ID]*object.Object{}
	}
	if r.result.round == 1 {
		r.result.firstRound = r.cluster.index(r.result.Objects)
	}
	r.result.round++
	r.result.asked = map[query]bool{}
	r.result.Output = r.execute(func() template.FuncMap {
		funcs := newFuncs(r.result.round, r.value)
		funcs["lookup"] = r.cluster.lookupFunc(own, r.result.asked)
		return funcs
	})
	return !r.result.Findings.Failed()
}

// failed leaves out all but the findings, since templates that were stopped at a limit go on writing to the rest.
func (r *renderer) failed() render { return render{Output: r.result.Output} }

// lookedUp returns the identities among objects that the last round asked for, and that no hand-written object has.
func lookedUp[T any](r *renderer, objects map[object.ID]T) []object.ID {
	var ids []object.ID
	for q := range r.result.asked {
		ids = append(ids, selected(q, objects)...)
	}
	slices.SortFunc(ids, compareIDs)
	return slices.DeleteFunc(slices.Compact(ids), func(id object.ID) bool { return r.cluster.handWritten[id] != nil })
}

// missed returns the objects that the last round both rendered and looked for in vain.
func (r *renderer) missed(own map[object.ID]answer) []*object.Object {
	var missed []*object.Object
	rendered := r.cluster.index(r.result.Objects)
	for _, id := range lookedUp(r, rendered) {
		if own[id] == nil {
			missed = append(missed, rendered[id])
		}
	}
	return missed
}

// vanished returns the objects of the release that the last round found and did not render.
func (r *renderer) vanished(own map[object.ID]answer) []object.ID {
	rendered := r.cluster.index(r.result.Objects)
	return slices.DeleteFunc(lookedUp(r, own), func(id object.ID) bool { return rendered[id] != nil })
}

// untilStable returns the render that the next run will repeat.
func (r *renderer) untilStable() render {
	own := r.earlier.knownAnswers(r.value)
	if !r.round(own) {
		return r.failed()
	}
	// One found object can lead a chart to look up another.
	const mostRounds = 5
	for range mostRounds {
		missed := r.missed(own)
		if len(missed) == 0 {
			break
		}
		for _, o := range missed {
			id := r.cluster.id(o.ID())
			own[id], r.result.offered[id] = r.earlier.answerFor(id, o, r.value), o
		}
		if !r.round(own) {
			return r.failed()
		}
	}
	if vanished := r.vanished(own); len(vanished) > 0 {
		return r.withVanished(own, vanished)
	}
	return r.result
}

// withVanished tells the objects that the chart left out because it found them from those that were
// turned off, by hiding them all. Of the former, Helm leaves hooks and those with resource-policy keep
// in the cluster, so other templates must still find them.
func (r *renderer) withVanished(own map[object.ID]answer, vanished []object.ID) render {
	visible := maps.Clone(own)
	for _, id := range vanished {
		delete(visible, id)
	}
	if !r.round(visible) {
		return r.failed()
	}
	var retained []*object.Object
	for _, o := range r.result.Objects {
		id := r.cluster.id(o.ID())
		if slices.Contains(vanished, id) && (o.IsHook() || o.Annotation("helm.sh/resource-policy") == "keep") {
			visible[id], retained = own[id], append(retained, o)
		}
	}
	if len(retained) == 0 {
		return r.result
	}
	if !r.round(visible) {
		return r.failed()
	}
	rendered := r.cluster.index(r.result.Objects)
	retained = slices.DeleteFunc(retained, func(o *object.Object) bool { return rendered[r.cluster.id(o.ID())] != nil })
	r.result.Objects = slices.Concat(r.result.Objects, retained)
	return r.result
}
