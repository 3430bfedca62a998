package encrypt

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// maxSecretBytes is the API server's limit on the values of one Secret.
const maxSecretBytes = 1 << 20

func dataFields() []string { return []string{"data", "stringData"} }

// checkData refuses the values that the API server would, since no later step can see them.
func checkData(secret *object.Object) error {
	for _, field := range dataFields() {
		if err := checkField(field, secret.Get(field)); err != nil {
			return err
		}
	}
	data, size := secret.Data(), 0
	for _, text := range data {
		size += len(text)
	}
	if size > maxSecretBytes {
		return fmt.Errorf("its values have %d bytes, and the API server takes %d; split it", size, maxSecretBytes)
	}
	key := map[string]string{"kubernetes.io/dockerconfigjson": ".dockerconfigjson", "kubernetes.io/dockercfg": ".dockercfg"}[secret.Text("type")]
	if text := data[key]; key != "" && text != "" && json.Unmarshal([]byte(text), new(map[string]json.RawMessage)) != nil {
		return fmt.Errorf("%s is not a JSON object, which its type requires", key)
	}
	return nil
}

func checkField(field string, entries *yamlnode.Node) error {
	if !yamlnode.IsNull(entries) && !yamlnode.IsMap(entries) {
		return fmt.Errorf("%s is %s; make it a map of keys to strings", field, yamlnode.Describe(entries))
	}
	for key, value := range yamlnode.Fields(entries) {
		text, isString := yamlnode.AsString(value)
		if !isString && !yamlnode.IsNull(value) {
			return fmt.Errorf("%s is %s, and the API server takes only a string; quote it", yamlnode.Path{field, key}, yamlnode.Describe(value))
		}
		if _, err := base64.StdEncoding.DecodeString(text); field == "data" && err != nil {
			return fmt.Errorf("%s is not base64; encode it, or move it to stringData", yamlnode.Path{field, key})
		}
	}
	return nil
}

// withoutData returns the part of a Secret that is stored in the clear.
func withoutData(secret *object.Object) *object.Object {
	// A Secret that was exported from a cluster has all its values in this annotation too.
	secret = secret.WithoutHandover().WithoutAnnotations(func(key string) bool { return key == "kubectl.kubernetes.io/last-applied-configuration" })
	return secret.With(yamlnode.Filter(secret.Root(), func(key string) bool { return !slices.Contains(dataFields(), key) }))
}
