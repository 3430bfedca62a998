package engine

import (
	"encoding/json"
	"strings"
	"sync"
	"text/template"

	"sigs.k8s.io/yaml"
)

// conversions remembers the slow half of toYaml and fromYaml, which is between
// JSON and YAML. Charts convert the same labels and settings for each object.
type conversions struct {
	yamlByJSON, jsonByYAML sync.Map // string to string
}

// funcs returns functions that give the results of Helm's, by the same library.
func (c *conversions) funcs() template.FuncMap {
	return template.FuncMap{"toYaml": c.toYAML, "fromYaml": c.fromYAML}
}

func (c *conversions) toYAML(value any) string {
	asJSON, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	text, _ := convertOnce(&c.yamlByJSON, string(asJSON), yaml.JSONToYAML) // as Helm, "" after an error
	return strings.TrimSuffix(text, "\n")
}

func (c *conversions) fromYAML(text string) map[string]any {
	var values map[string]any
	asJSON, err := convertOnce(&c.jsonByYAML, text, yaml.YAMLToJSON)
	if err == nil && json.Unmarshal([]byte(asJSON), &values) == nil && values != nil {
		return values
	}
	// The text is no map. Charts print and test the error, so it has to be in the words that Helm gets.
	values = map[string]any{}
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		values["Error"] = err.Error()
	}
	return values
}

func convertOnce(results *sync.Map, text string, convert func([]byte) ([]byte, error)) (string, error) {
	if result, known := results.Load(text); known {
		return result.(string), nil
	}
	converted, err := convert([]byte(text))
	if err != nil {
		return "", err
	}
	result := string(converted)
	results.Store(text, result)
	return result, nil
}
