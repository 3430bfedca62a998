// Package unused finds the values that a user set and that a chart can never read.
//
// A suspect is a key that the chart declares nowhere. Most packages have none,
// and then the check is one walk over their values. Otherwise package reads says
// which suspects the templates can reach, and a render without the rest confirms it.
package unused

import (
	"maps"
	"slices"

	chart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/render/unused/reads"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Request is one release to check.
type Request struct {
	// Loaded is the chart as it was loaded. Enabled has only its enabled subcharts, under their aliases.
	Loaded, Enabled *chart.Chart
	// Values is the merge of Sources, which are in order of precedence, lowest first.
	Values  map[string]any
	Sources []Source
	Allowed []Allowance
	// Memo keeps parsed templates for the package's other environments. It may be nil.
	Memo *fn.Memo
	// Render returns the text of each template for some values, or nil if that
	// fails. The same values must give the same text.
	Render func(values map[string]any) map[string]string
}

// Source is one layer of the user's values.
type Source struct {
	// Name is what messages call it.
	Name   string
	Values map[string]any
	// Included reports whether a value comes from an include, which serves other charts too.
	Included func(path yamlnode.Path) bool
	// CarriesAnchor says whether a key holds the definition of a YAML anchor.
	CarriesAnchor func(path yamlnode.Path) reads.Certainty
}

// candidate is a suspect that no template surely reads.
type candidate struct {
	*suspect
	// doubt says why it may have an effect all the same, or is "".
	doubt string
}

// Check returns an error for each value that surely has no effect, and an info result for each that may have none.
func Check(r Request) finding.List {
	allowed := newAllowList(r.Allowed)
	root := findSuspects(r, allowed)
	findings := allowed.reportUnmatched()
	if root == nil {
		return findings
	}
	reads.Trace(r.Enabled, r.Values, root.use, r.Memo)
	candidates := root.candidates(reads.Never)
	if len(candidates) == 0 {
		return findings
	}
	candidates = withoutEffect(r, candidates)
	if len(candidates) == 0 {
		return findings
	}
	known := newKnownKeys(r.Enabled)
	for _, c := range candidates {
		findings.Add(c.report(r.Enabled.Name(), known))
	}
	return findings
}

// candidates returns the topmost suspects beneath s that are not surely read.
// passedThrough says whether a map above s is.
func (s *suspect) candidates(passedThrough reads.Certainty) []candidate {
	passedThrough = max(passedThrough, s.use.PassedThrough)
	var found []candidate
	for _, child := range s.children {
		use := max(passedThrough, child.use.Read, child.use.PassedThrough)
		switch {
		case child.source == nil:
			found = append(found, child.candidates(passedThrough)...)
		case use == reads.Never:
			found = append(found, candidate{suspect: child})
		case use == reads.Maybe:
			found = append(found, candidate{child, "the chart computes some of the keys that it reads"})
		case child.use.Read == reads.Surely && child.use.HasFields:
			found = append(found, child.candidates(passedThrough)...)
		case passedThrough == reads.Surely && child.use.Read == reads.Never && child.misspells():
			found = append(found, candidate{child, "the chart passes the map around it through when that is turned on"})
		}
	}
	return found
}

// withoutEffect returns the candidates whose removal changes no template's text.
func withoutEffect(r Request, candidates []candidate) []candidate {
	baseline := r.Render(r.Values)
	if baseline == nil {
		// The real render reports its own failure. If that passes, we still cannot be sure.
		for i := range candidates {
			candidates[i].doubt = "the chart could not be rendered to confirm that"
		}
		return candidates
	}
	// Apart, since the doubtful ones often do have an effect, and would use up the renders.
	doubtful := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.doubt == "" })
	sure := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.doubt != "" })
	return slices.Concat(bisect(r, baseline, sure, maxBisections), bisect(r, baseline, doubtful, maxBisections))
}

// maxBisections bounds the renders. A candidate that is still in a group with one that has an effect goes unreported.
const maxBisections = 3

// bisect renders without the candidates, and if that differs from the baseline, without each half of them.
func bisect(r Request, baseline map[string]string, candidates []candidate, bisections int) []candidate {
	if len(candidates) == 0 {
		return nil
	}
	values := r.Values
	for _, c := range candidates {
		values = without(values, c.path)
	}
	rendered := r.Render(values)
	switch {
	case rendered != nil && maps.Equal(rendered, baseline):
		return candidates
	case len(candidates) == 1 || bisections == 0:
		return nil
	}
	half := len(candidates) / 2
	return slices.Concat(bisect(r, baseline, candidates[:half], bisections-1), bisect(r, baseline, candidates[half:], bisections-1))
}

// without returns a copy of the values that lacks one key.
func without(values map[string]any, path yamlnode.Path) map[string]any {
	values = maps.Clone(values)
	if inner, isMap := values[path[0]].(map[string]any); isMap && len(path) > 1 {
		values[path[0]] = without(inner, path[1:])
	} else {
		delete(values, path[0])
	}
	return values
}

// report never quotes the value, which may be a secret.
func (c candidate) report(chartName string, known knownKeys) finding.Finding {
	hint, isClose := known.hint(c.path, c.value)
	if c.doubt == "" && !isClose && c.source.CarriesAnchor(c.path) == reads.Maybe {
		c.doubt = "it may have carried a YAML anchor"
	}
	if c.doubt != "" {
		return finding.Infof("%s: the value %s seems to have no effect, but %s%s", c.source.Name, c.path, c.doubt, hint)
	}
	if hint == "" {
		hint = "."
	}
	return finding.Errorf("%s: chart %s never reads the value %s%s Move or remove it, or list it under allowUnusedValues", c.source.Name, chartName, c.path, hint)
}
