package render

import (
	"cmp"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
)

// checkStorage reports a first render that would generate values which an output folder has already. In place that
// is an error. For an output folder it is a warning: the other may be another cluster's, or deleted in order to renew them.
func (s sortedItems) checkStorage(in fn.Input, c Config, result generated.Result) finding.List {
	if s.earlier.Record != nil || in.Storage == fn.InPlace && in.IsTrial {
		return nil
	}
	secrets := s.newSecrets(c, result)
	if len(secrets) == 0 {
		return nil
	}
	var findings finding.List
	for _, item := range s.others {
		// A record whose config is gone may be this one's from before a rename.
		if !record.IsStorage(item) || item.File().Subpackage != "" || item.Name() != c.Name && in.Find(Kind, item.Name()) != nil {
			continue
		}
		switch storage, err := record.ReadStorage(item); {
		case err != nil:
			findings.Add(finding.Errorf("%v", err).At(item))
		case !storage.Lists(c.Environment.Name):
		case in.Storage == fn.InPlace:
			findings.Add(finding.Errorf("%s would get new generated values, but an output folder has them already; to keep them, copy that folder into this repository "+
				"and run `lastmile render --write` where you ran --output, or supply them in local-config Secrets; to accept new ones, delete %s",
				finding.Enumerate(secrets), item.File().Path).At(item))
		case item.Name() == c.Name: // the command reports a rename in an output folder
			findings.Add(finding.Warningf("%s: the generated values are new, and not those that %s says an output folder was given before; if those are live, put that folder in place of this one",
				finding.Enumerate(secrets), item.File().Path).At(item))
		}
	}
	return findings
}

// newSecrets names the Secrets whose generated values come from neither stored output nor a local-config Secret.
func (s sortedItems) newSecrets(c Config, result generated.Result) []string {
	namespace := cmp.Or(c.Spec.Namespace, defaultNamespace)
	var names []string
	for i, o := range result.Objects {
		supplies := func(local *object.Object) bool {
			return local.IsSecret() && !local.Deployable() && local.Name() == o.Name() && cmp.Or(local.Namespace(), namespace) == cmp.Or(o.Namespace(), namespace)
		}
		if o.IsSecret() && result.Generated[i] != nil && result.Replaces[i] == nil && !slices.ContainsFunc(s.handWritten, supplies) {
			names = append(names, o.String())
		}
	}
	return names
}
