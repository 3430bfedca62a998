// Package fn says what a function is: the contract between its core and whatever runs it.
package fn

import (
	"context"
	"io"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
)

// Input is all that a core may depend on.
type Input struct {
	// Config is nil if the host gave none.
	Config *object.Object
	// Items is every item, deployable or not. A core must not modify the slice.
	Items   []*object.Object
	Files   pkgfs.Dir
	Host    Host
	Storage Storage
	// OutputFolder is the path from the package to the folder of --output, with forward slashes, or "".
	OutputFolder string
	// IsTrial marks a run that learns what Secrets to look for in output folders, so no StorageRecord may stop it.
	IsTrial bool
	// Env is the value of --env.
	Env string
	// Environments is those of the workspace that the package is rendered in. It is nil outside one.
	Environments []string
	// Skip holds the values of --skip: "mutations", "overlay", "extras".
	Skip []string
	// Secrets takes the credentials and generated values that a core comes
	// across. Run adds the Secrets among the items, and does the masking.
	Secrets *redact.Set
	// Reuse hears of what keeps the result out of the cache. It may be nil.
	Reuse *Reuse
	// Memo is shared by the renders of one package in all its environments. It may be nil.
	Memo *Memo
	// Progress is a terminal to report slow work on, or nil.
	Progress io.Writer
	// Trace, unless nil, hears of each change that mutate makes, in order. The cause
	// is "mutation ID", "overlay", "extras" or "checksum". Before is nil for an
	// object that was added, and after for one that was deleted.
	Trace func(cause string, before, after *object.Object)
}

// Function is one of our KRM functions.
type Function struct {
	// Name is that of the program and the image, and starts each message.
	Name string
	// Kind is that of its config.
	Kind string
	// Help is the text of --help.
	Help string
	// Core returns all items, changed or not. It does not print. If it returns
	// an error finding, its items are ignored.
	Core func(ctx context.Context, in Input) ([]*object.Object, finding.List)
	// Preload, unless nil, does in advance what the first run would spend time on whatever its input.
	Preload func()
}

// Run calls the core and fails closed: after an error, a panic or a breach of
// the limits, the items that it returns are those of the input. The findings
// are masked and sorted.
func (f Function) Run(ctx context.Context, in Input) ([]*object.Object, finding.List) {
	if in.Secrets == nil {
		in.Secrets = &redact.Set{}
	}
	items, findings := StepLimits().Supervise(ctx, func(ctx context.Context) ([]*object.Object, finding.List) {
		return f.Core(ctx, in)
	})
	if !findings.Failed() {
		findings.Add(checkNewFiles(in, items)...)
	}
	if len(findings) == 0 {
		return items, nil
	}
	in.Secrets.AddObjects(items)
	if findings.Failed() {
		items = in.Items
	}
	return items, in.Mask(findings.From(f.Name))
}

// Mask returns the findings in order, without the values of in.Secrets or of the Secrets among the items.
func (in Input) Mask(findings finding.List) finding.List {
	in.Secrets.AddObjects(in.Items)
	return findings.Masked(in.Secrets.Masker()).Sorted()
}

// Find returns the item of the package being rendered that has this kind and name, or nil.
// Failing that it takes the one item that had the name before Kustomize gave it a prefix or a hash.
func (in Input) Find(kind, name string) *object.Object {
	var renamed []*object.Object
	for _, item := range in.Items {
		switch {
		case item.Kind() != kind || item.File().Subpackage != "":
		case item.Name() == name:
			return item
		case slices.Contains(item.FormerNames(), name):
			renamed = append(renamed, item)
		}
	}
	if len(renamed) == 1 {
		return renamed[0]
	}
	return nil
}
