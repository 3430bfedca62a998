package render

import (
	"cmp"
	"errors"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
	"github.com/lastmile-fn/lastmile/internal/sops"
)

// keepGenerated renders the release so that it keeps the generated values of its earlier output.
func keepGenerated(in fn.Input, c Config, items sortedItems, render func(engine.Funcs) engine.Output) generated.Result {
	return generated.Render(generated.Request{
		Render:    render,
		Namespace: cmp.Or(c.Spec.Namespace, defaultNamespace), ChartDigest: items.chartDigest, HandWritten: items.handWritten, Earlier: items.earlier,
		Keeps: in.Storage.Stored(), AllowUnstable: c.Spec.AllowUnstable, Secrets: in.Secrets, Reuse: in.Reuse,
		WillEncrypt: object.WillEncrypt(in.Items),
		Decrypt:     func(o *object.Object) (*object.Object, error) { return decrypt(in, o) },
		StillRuns:   func(name string) bool { return !items.configIsItem || in.Find("Mutate", name) != nil },
	})
}

// decrypt returns nil if no key opens the object, as none does a SealedSecret.
func decrypt(in fn.Input, o *object.Object) (plain *object.Object, err error) {
	if !o.IsSOPS() {
		return plain, nil
	}
	plain, _, err = sops.DecryptObject(o)
	if errors.Is(err, sops.ErrNoKey) {
		err = nil
	}
	if plain != nil {
		in.Secrets.AddObjects([]*object.Object{plain})
	}
	return plain, err
}
