package render

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// markDecryptedValues notes on each object the fields outside a Secret's data
// that hold a value from an encrypted layer, for the rule plain-secret.
//
// A field can have the same text by chance, as an image named like a database's
// user. So a field counts only if it changes in a render with other values.
func markDecryptedValues(ctx context.Context, objects []*object.Object, layers []valuesLayer, release *engine.Release) []*object.Object {
	marked := slices.Clone(objects)
	for i, layer := range layers {
		if len(layer.secrets) == 0 {
			continue
		}
		control := sync.OnceValue(func() []*object.Object {
			altered := slices.Clone(layers)
			altered[i].values = alterSecrets(layer.values, layer.secrets).(map[string]any)
			return release.WithValues(mergeValues(altered)).Render(ctx, generated.StandIns).Objects
		})
		find := redact.Finder(layer.secrets)
		for j, o := range objects {
			fields := slices.DeleteFunc(find(o), func(field yamlnode.Path) bool { return hasSameField(control(), o, field) })
			marked[j] = record.WithPrivateFields(marked[j], "a value from the encrypted "+layer.name, fields)
		}
	}
	return marked
}

// hasSameField reports whether one of the objects is o's counterpart and has its value at a field.
func hasSameField(objects []*object.Object, o *object.Object, field yamlnode.Path) bool {
	return slices.ContainsFunc(objects, func(other *object.Object) bool {
		return other.Source() == o.Source() && other.ID() == o.ID() && yamlnode.Equal(other.Get(field...), o.Get(field...))
	})
}

// alterSecrets returns a copy of the values in which each of the secrets is another string or number.
func alterSecrets(values any, secrets []string) any {
	switch values := values.(type) {
	case map[string]any:
		altered := make(map[string]any, len(values))
		for key, value := range values {
			altered[key] = alterSecrets(value, secrets)
		}
		return altered
	case []any:
		altered := make([]any, len(values))
		for i, value := range values {
			altered[i] = alterSecrets(value, secrets)
		}
		return altered
	case string:
		if slices.Contains(secrets, values) {
			return strings.Map(nextLetterOrDigit, values)
		}
	case float64:
		if slices.Contains(secrets, strconv.FormatFloat(values, 'f', -1, 64)) {
			return values + 1
		}
	}
	return values
}

// nextLetterOrDigit changes every part of a text, since a template may use only one, and keeps its form.
func nextLetterOrDigit(r rune) rune {
	switch {
	case r == 'z' || r == 'Z':
		return r - ('z' - 'a')
	case r == '9':
		return '1'
	case unicode.IsLetter(r) || unicode.IsDigit(r):
		return r + 1
	}
	return r
}
