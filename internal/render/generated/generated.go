package generated

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
)

// Request is one release to render.
type Request struct {
	// Render renders the chart with the given template functions.
	Render func(engine.Funcs) engine.Output
	// Namespace is the release's, and ChartDigest the chart's.
	Namespace, ChartDigest string
	HandWritten            []*object.Object
	Earlier                Earlier
	// Keeps says that the next run gets this one's output as Earlier.
	Keeps bool
	// AllowUnstable accepts generated Secret data that is not kept.
	AllowUnstable bool
	// WillEncrypt says that encrypt-secrets follows, and so that a ciphertext can be kept unread.
	WillEncrypt bool
	// Decrypt returns the plain form of an encrypted Secret, or nil if no key opens it.
	Decrypt func(*object.Object) (*object.Object, error)
	// StillRuns reports whether the Mutate config of that name is still in use.
	StillRuns func(name string) bool
	Secrets   *redact.Set
	Reuse     *fn.Reuse
}

// Earlier is what the last render of the same release and environment left.
type Earlier struct {
	Record  *record.Stored
	Objects []*object.Object
}

// Result is the output, and what the record needs to keep it stable.
type Result struct {
	engine.Output
	// Generated is by index into Objects. So is Replaces, which has the stored object that each one's values came from.
	Generated map[int]*record.Generated
	Replaces  map[int]*object.Object
	// Draws, Salt and Inputs are the record's fields of those names.
	Draws        []record.Draw
	Salt, Inputs string
}

// errStartAgain says that an analysis has learnt something that changes what lookups return.
var errStartAgain = errors.New("start again")

// unstableError says that renders with stand-ins cannot be compared.
type unstableError struct{ cause string }

func (e unstableError) Error() string { return e.cause }

// Render returns the release's objects, or an error finding.
func Render(r Request) Result {
	c := cluster{scopes: object.ScopesOf(slices.Concat(r.HandWritten, r.Earlier.Objects)), namespace: r.Namespace}
	c.handWritten = c.index(r.HandWritten)
	if !r.remembers() && !slices.ContainsFunc(r.HandWritten, isLocalSecret) {
		plain := r.renderOnce(c)
		if len(plain.calls) == 0 || r.AllowUnstable || !slices.ContainsFunc(plain.Objects, (*object.Object).IsSecret) {
			return Result{Output: plain.Output}
		}
	}
	earlier, findings := readEarlier(r, c)
	if findings.Failed() {
		return failure(findings...)
	}
	result, unchanged := r.renderUnchanged(c, earlier)
	if unchanged {
		return result
	}
	for {
		a := &analysis{Request: r, cluster: c, earlier: earlier}
		result, err := a.run()
		var unstable unstableError
		switch {
		case errors.As(err, &unstable):
			return r.renderUnstable(c, earlier, unstable)
		case !errors.Is(err, errStartAgain):
			return result
		}
	}
}

func (r Request) remembers() bool {
	return r.Keeps || r.Earlier.Record != nil || len(r.Earlier.Objects) > 0
}

func isLocalSecret(o *object.Object) bool { return o.IsSecret() && !o.Deployable() }

func failure(findings ...finding.Finding) Result {
	return Result{Output: engine.Output{Findings: findings}}
}

// renderOnce renders as Helm does, with new values and with lookups that see own.
func (r Request) renderOnce(c cluster, own ...*earlierObject) render {
	answers := map[object.ID]answer{}
	for _, o := range own {
		if o.plain != nil {
			answers[c.id(o.id)] = answerWith(o.plain)
		}
	}
	once := &renderer{execute: r.Render, cluster: c, source: r.generate}
	if !once.round(answers) {
		return once.failed()
	}
	if len(once.result.calls) > 0 {
		r.Reuse.Forbid()
	}
	return once.result
}

// generate returns a real value, which messages will mask.
func (r Request) generate(c call) (string, error) {
	value, err := c.generate()
	r.mask(c.function, value)
	return value, err
}

func (r Request) mask(function, value string) {
	if kind := kindOf(function); kind != "certificate" && kind != "randInt" && function != "now" {
		r.Secrets.Add(value)
	}
}

// renderUnstable deals with a chart whose generated fields cannot be told.
func (r Request) renderUnstable(c cluster, earlier *earlierOutput, cause error) Result {
	result := Result{Output: r.renderOnce(c, earlier.objects...).Output}
	switch {
	case result.Findings.Failed():
	case r.AllowUnstable && !earlier.anyLocked():
		result.Findings.Add(finding.Warningf("cannot tell which fields the chart generates, so they change at each render: %v", cause))
	default:
		result.Findings.Add(finding.Errorf("cannot tell which fields the chart generates, so they would change at each render: %v; %s%s", cause, record.WaysOut,
			ifElse(r.AllowUnstable, "; allowUnstable accepts that only with the key to every encrypted Secret", ", or accept that with allowUnstable: true")))
	}
	return result
}

// fileOf names a stored object's file for a message.
func fileOf(o *object.Object) string { return cmp.Or(o.File().Path, "the object") }
