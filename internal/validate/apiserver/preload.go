package apiserver

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

var preloaded sync.Once

// Preload judges an empty object of the kinds that most charts have. The first of a kind
// is slow, since it registers the kind's group and makes the decoders of all its fields.
func Preload() {
	preloaded.Do(func() {
		for _, kind := range []schema.GroupVersionKind{
			{Group: "apps", Version: "v1", Kind: "Deployment"},
			{Version: "v1", Kind: "Service"},
			{Group: "apps", Version: "v1", Kind: "StatefulSet"},
			{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "RoleBinding"},
			{Group: "networking.k8s.io", Version: "v1", Kind: "NetworkPolicy"},
			{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"},
		} {
			builtInResource(kind).create(yamlnode.Map())
		}
	})
}
