package generated

import (
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// fixedStandIn depends on the draw's ID if it has one, so that it outlasts a change in the order of the calls.
func (a *analysis) fixedStandIn(c call, alternate bool) string {
	if d := a.drawOf[c.callID]; d != nil && d.id != 0 {
		return standIn(d.function, d.size, d.id, "", alternate)
	}
	return anonymousStandIn(c, alternate)
}

// renderFixed makes the render that the record's digests are of, and that gives all fields that are not generated.
func (a *analysis) renderFixed() error {
	a.fixed = a.first
	if len(a.draws) > 0 {
		a.fixed = a.render(func(c call) (string, error) { return a.fixedStandIn(c, false), nil })
	}
	objects, err := inOrderOf(a.first.Objects, a.fixed)
	a.standIns = newStandInOutput(objects, a.cluster)
	for _, c := range a.fixed.calls {
		if d := a.drawOf[c.callID]; d != nil && !c.lookedUp() {
			d.inputs, d.key, d.issuer, d.madeFromInputs = c.inputs, c.key, c.issuer, c.madeFromInputs
		}
	}
	return err
}

func (a *analysis) standInOf(f *field) *object.Object { return a.standIns.objects[f.owner.index] }

// probe tells which fields are made from some of the draws, by a render in which only those have other stand-ins.
// It renders only if it has to, and once.
type probe struct {
	analysis *analysis
	varied   map[*draw]bool
	// throughKept also follows a draw into a kept hash or certificate that has it as an argument, and on into the fields that hold that.
	throughKept bool
	objects     []*object.Object
	// reached has the draws whose inputs are made from the varied ones.
	reached []*draw
}

func (a *analysis) probe(vary func(*draw) bool) *probe {
	p := &probe{analysis: a, varied: map[*draw]bool{}}
	for _, d := range a.draws {
		if vary(d) {
			p.varied[d] = true
		}
	}
	return p
}

// reaches reports whether the field is made from any of the varied draws.
func (p *probe) reaches(f *field) bool {
	a := p.analysis
	switch {
	case len(p.varied) == 0:
		return false
	case slices.ContainsFunc(f.spans, func(s span) bool { return p.varied[a.drawOf[s.call]] }):
		return true
	case f.complete && !slices.ContainsFunc(f.spans, func(s span) bool { return a.drawOf[s.call].derived }):
		return false
	}
	p.render()
	return !yamlnode.Equal(p.objects[f.owner.index].Get(f.path...), a.standInOf(f).Get(f.path...))
}

func (p *probe) render() {
	if p.objects != nil {
		return
	}
	a := p.analysis
	inputs := a.fixed.inputs()
	varied := a.render(func(c call) (string, error) {
		d := a.drawOf[c.callID]
		follows := d != nil && (d.isHash() || d.isCertificate()) && c.inputs != inputs[c.callID] && (p.throughKept || d.state == fresh)
		if follows {
			p.reached = append(p.reached, d)
		}
		return a.fixedStandIn(c, follows || p.varied[d]), nil
	})
	objects, err := inOrderOf(a.first.Objects, varied)
	p.objects = objects
	if err != nil {
		p.objects, a.unstable = a.standIns.objects, err
	}
}

// drawsOf returns those of the candidates that any of the fields is made from. It halves them until it knows.
func (a *analysis) drawsOf(fields []*field, candidates []*draw) []*draw {
	p := a.probe(func(d *draw) bool { return slices.Contains(candidates, d) })
	if !slices.ContainsFunc(fields, p.reaches) {
		return nil
	}
	if half := len(candidates) / 2; half > 0 {
		return slices.Concat(a.drawsOf(fields, candidates[:half]), a.drawsOf(fields, candidates[half:]))
	}
	return candidates
}
