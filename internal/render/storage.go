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

// checkStorage refuses a first render in place that would generate values which an output folder has already.
func (s sortedItems) checkStorage(in fn.Input, c Config, result generated.Result) finding.List {
	if in.Storage != fn.InPlace || in.IgnoreStorageRecords || s.earlier.Record != nil {
		return nil
	}
	secrets := s.newSecrets(c, result)
	if len(secrets) == 0 {
		return nil
	}
	var findings finding.List
	for _, item := range s.others {
		if !record.IsStorage(item) || item.File().Subpackage != "" {
			continue
		}
		// A record whose config is gone may be this one's from before a rename.
		if item.Name() != c.Name && in.Find(Kind, item.Name()) != nil {
			continue
		}
		storage, err := record.ReadStorage(item)
		if err != nil {
			findings.Add(finding.Errorf("%v", err).At(item))
		} else if storage.Lists(c.Environment.Name) {
			findings.Add(finding.Errorf("%s would get new generated values, but an output folder has them already; "+
				"to keep them, have that folder in this repository and run `lastmile render --write` once, or supply them in local-config Secrets; to accept new ones, delete %s",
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
