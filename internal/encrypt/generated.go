package encrypt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// distinctive is the length from which a generated text is not part of another by chance.
const distinctive = 8

// generatedValue is a key of a Secret whose text depends on a random or time function of the chart.
type generatedValue struct {
	secret *object.Object
	key    string
	// rendered is the text before any patch.
	rendered               string
	throwaway, unguessable bool
}

// name is the same in every run, whatever the Secret is renamed to.
func (g generatedValue) name() string {
	return g.secret.Release() + "/" + g.secret.Annotation(object.OriginAnnotation) + "/" + g.key
}

// generatedValues are those of all Secrets, in order of name.
type generatedValues []generatedValue

func findGenerated(items []*object.Object) (generatedValues, finding.List) {
	var all generatedValues
	var findings finding.List
	for _, item := range items {
		if !isOurs(item) {
			continue
		}
		keys, err := item.GeneratedKeys()
		if err != nil {
			findings.Add(finding.Errorf("%s: %v", item, err).At(item))
		}
		for key, noted := range keys {
			all = append(all, generatedValue{item, key, string(noted.Rendered), noted.Throwaway, noted.Unguessable})
		}
	}
	slices.SortFunc(all, func(a, b generatedValue) int { return cmp.Compare(a.name(), b.name()) })
	return all, findings
}

// value is one key of a Secret after all patches.
type value struct {
	text                              string
	generated, throwaway, unguessable bool
	// pattern is the text with the name of each generated value that a patch copied into it, in place of
	// that value. So it is the same for the true value and for a throwaway. It is "" if there is no copy.
	pattern string
}

func (all generatedValues) valuesOf(secret *object.Object) map[string]value {
	values := map[string]value{}
	for key, text := range secret.Data() {
		own := slices.IndexFunc(all, func(g generatedValue) bool { return g.secret == secret && g.key == key })
		switch {
		case own >= 0 && all[own].rendered == text:
			values[key] = value{text: text, generated: true, throwaway: all[own].throwaway, unguessable: all[own].unguessable}
		case own >= 0 && all[own].throwaway:
			// mutate refuses to edit a generated value, but another function may. This pattern matches no stored one.
			values[key] = value{text: text, generated: true, throwaway: true, pattern: "edited " + text}
		default:
			values[key] = all.copiedInto(text)
		}
	}
	return values
}

// copiedInto describes a text into which a patch may have moved or copied generated values.
func (all generatedValues) copiedInto(text string) value {
	v, pattern, hasTrueValue := value{text: text}, text, false
	for _, g := range all {
		if g.rendered == "" || pattern != g.rendered && (len(g.rendered) < distinctive || !strings.Contains(pattern, g.rendered)) {
			continue
		}
		pattern = strings.ReplaceAll(pattern, g.rendered, "\x00"+g.name()+"\x00")
		v.generated, v.pattern = true, pattern
		v.throwaway, hasTrueValue = v.throwaway || g.throwaway, hasTrueValue || !g.throwaway
	}
	if v.throwaway && hasTrueValue {
		v.pattern = text // the true value may be a new one, so this must match no stored digest
	}
	return v
}

// checkCopies finds the throwaways that a patch copied out of a Secret, where they would be stored as if they were true.
func (all generatedValues) checkCopies(items []*object.Object) finding.List {
	var throwaways []string
	for _, g := range all {
		if g.throwaway && len(g.rendered) >= distinctive {
			throwaways = append(throwaways, g.rendered)
		}
	}
	if len(throwaways) == 0 {
		return nil
	}
	find := redact.Finder(throwaways)
	var findings finding.List
	for _, item := range items {
		if !item.Deployable() || item.IsCRD() {
			continue
		}
		for _, path := range find(item) {
			findings.Add(finding.Errorf("%s: %s is a copy of a generated value that is stored encrypted and cannot be read; refer to its Secret instead of copying from it", item, path).At(item, path...))
		}
	}
	return findings
}
