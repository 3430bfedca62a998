package generated

import (
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// analysis is one attempt to work out every generated field of a release.
type analysis struct {
	Request
	cluster cluster
	earlier *earlierOutput
	// first and alternate are two renders in which every call returns another stand-in, so generated fields differ.
	// In fixed, a stand-in depends on the draw's ID alone. The record's digests are taken of that render.
	first, alternate, fixed render
	numbers                 callNumbers
	standIns                standInOutput
	objects                 []*renderedObject
	fields                  []*field
	// drawOf leads from each call to its draw. Calls in different rounds may be one draw.
	drawOf map[callID]*draw
	// draws lists each draw once, in the order of the calls.
	draws    []*draw
	findings finding.List
	// unstable is the first error of a render that only compares.
	unstable error
}

// renderedObject is an object of this render.
type renderedObject struct {
	index int
	// first and alternate are from the renders of those names.
	first, alternate *object.Object
	earlier          *earlierObject
	fields           []*field
	// orphaned says that a mutation deletes it, and that its values are not those that other objects were made from.
	orphaned bool
}

func (o *renderedObject) deletedBy() string {
	if o.earlier == nil {
		return ""
	}
	return o.earlier.deletedBy
}

// field is a generated field of this render.
type field struct {
	owner *renderedObject
	path  yamlnode.Path
	name  record.Field
	pattern
	// conditional says that only some values of a draw change it, as in `eq $zone "eu"`, so stand-ins do not.
	conditional bool
	// earlier is the same field of the last render, or nil.
	earlier *earlierField
	// supplied is its value in a local-config Secret, or nil.
	supplied *yamlnode.Node
	// inputs is a digest of its text with stand-ins, which the record stores as Content.Inputs.
	inputs string
	origin origin
	// renewed is the reason why it gets other values than it had, if it does.
	renewed string
}

func (f *field) isSecretData() bool { return f.owner.first.IsSecret() && isSecretData(f.name) }

// deleted reports whether a mutation removed the field or its object in the last run, and so is expected to again.
func (f *field) deleted() bool {
	return f.owner.deletedBy() != "" || f.earlier != nil && f.earlier.overwritten()
}

// draw is one value, which one or more calls return.
type draw struct {
	call
	// id is 0 unless the value lies in some field, where it can be read back.
	id      int
	earlier *earlierDraw
	// field is the first one that holds the value. A Secret's comes before any other.
	field *field
	// keyDraw and issuerDraw are a certificate's, unless those were given as values.
	keyDraw, issuerDraw *draw
	// derived says that its inputs depend on other draws.
	derived bool
	state   state
	// encrypted says that only ciphertext holds the value, whether or not a key opens it.
	encrypted bool
	value     string
	// chosen says that a kept value may be a person's choice, even if it has the length that the chart asks for.
	chosen bool
	// readFrom is the field that gave the value, if the record did not say how it is spelt there.
	readFrom *field
	// renewed is the reason why the value is not the one that it had, if so.
	renewed string
	// blocker is the stored field that has the value of a draw that is locked or unreadable.
	blocker *earlierField
	// inputsDigest is a digest of a hash's or certificate's arguments, which the record stores as Draw.Inputs.
	inputsDigest string
}

// state says where a draw's value comes from.
type state int

const (
	// unlocated lies in no field as it is, though fields may be made from it.
	unlocated state = iota
	// fresh gets a new value.
	fresh
	// kept was read back.
	kept
	// supplied comes from a local-config Secret.
	supplied
	// locked is in a ciphertext that no key opens.
	locked
	// unreadable is in a stored field, but cannot be told from the text around it.
	unreadable
	// dropped was only in objects that a mutation deletes.
	dropped
)

func (a *analysis) render(source valueSource) render {
	r := renderer{execute: a.Render, cluster: a.cluster, earlier: a.earlier, source: source}
	return r.untilStable()
}

// run returns errStartAgain or an unstableError, or else a result, which may be a failure.
func (a *analysis) run() (Result, error) {
	a.numbers.byCall = map[callID]int{}
	a.first = a.render(a.numbers.standIns(func(callID) bool { return false }))
	if a.first.Findings.Failed() {
		return a.afterFailure()
	}
	anySupplied := a.findSupplied()
	if anySupplied {
		return Result{}, errStartAgain
	}
	a.alternate = a.first
	if len(a.first.calls) > 0 {
		a.alternate = a.render(a.numbers.standIns(func(callID) bool { return true }))
	}
	for _, step := range []func() error{a.findFields, a.matchEarlier, a.bindDraws, a.renderFixed, a.decide} {
		if err := step(); err != nil {
			return Result{}, err
		}
		if a.findings.Failed() {
			return failure(a.findings...), nil
		}
	}
	return a.assemble()
}

// afterFailure deals with templates that fail in the first render.
func (a *analysis) afterFailure() (Result, error) {
	if !a.earlier.completesSecrets && slices.ContainsFunc(a.earlier.objects, func(o *earlierObject) bool { return o.isSecret() && o.item != nil }) {
		a.earlier.completesSecrets = true
		return Result{}, errStartAgain
	}
	if len(a.numbers.byCall) > 0 && !a.earlier.anyLocked() {
		return Result{}, unstableError{a.first.Findings.Sorted()[0].Message} // the stand-ins may be to blame
	}
	return Result{Output: a.first.Output}, nil
}

// findSupplied notes the local-config Secrets that have the identity of a rendered one, and hides them from
// lookups, which would otherwise take their values for the chart's own text. It reports whether it found any.
func (a *analysis) findSupplied() (found bool) {
	for _, o := range a.first.Objects {
		id := a.cluster.id(o.ID())
		local := a.cluster.handWritten[id]
		if local == nil || !isLocalSecret(local) {
			continue
		}
		plain := local
		if local.IsEncrypted() {
			plain, _ = a.Decrypt(local) // nil after an error too
		}
		if plain == nil {
			a.findings.Add(finding.Errorf("%s supplies the values of a Secret of the chart, but SOPS cannot open it; supply its key", local).At(local))
			continue
		}
		if a.earlier.byID[id] == nil {
			a.earlier.byID[id] = &earlierObject{id: id}
		}
		a.earlier.byID[id].supplied, found = plain.Data(), true
		delete(a.cluster.handWritten, id)
	}
	return found
}
