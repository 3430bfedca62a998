package validate

import (
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// kustomizeUpdate is what Kustomize rewrites in a reference to an object that it renamed or moved.
// It does so after the last function has run, so a function sees the reference as it was.
type kustomizeUpdate int

const (
	updatesNothing kustomizeUpdate = iota
	updatesName
	updatesNameAndNamespace
)

// kustomizeUpdateOf follows Kustomize's built-in nameReference table. A custom kind in
// the place of a built-in workload counts as one, since a kustomization can add to that table.
func (ix *index) kustomizeUpdateOf(s *subject, ref reference) kustomizeUpdate {
	if ref.prefix != "" {
		return updatesNothing
	}
	if s.pod.Node != nil && ref.path.HasPrefix(s.pod.Path.Child("spec")...) {
		return podUpdate(s.id.Kind, withoutIndexes(ref.path[len(s.pod.Path)+1:]))
	}
	switch s.id.Kind + " " + withoutIndexes(ref.path) {
	case "RoleBinding subjects.name", "ClusterRoleBinding subjects.name", "Node spec.configSource.configMap.name",
		"MutatingWebhookConfiguration webhooks.clientConfig.service.name", "ValidatingWebhookConfiguration webhooks.clientConfig.service.name":
		return updatesNameAndNamespace
	case "APIService spec.service.name",
		"ClusterRoleBinding roleRef.name", "RoleBinding roleRef.name",
		"HorizontalPodAutoscaler spec.scaleTargetRef.name",
		"Ingress spec.backend.serviceName", "Ingress spec.defaultBackend.service.name", "Ingress spec.tls.secretName",
		"Ingress spec.rules.http.paths.backend.serviceName", "Ingress spec.rules.http.paths.backend.service.name",
		"Ingress metadata.annotations.ingress.kubernetes.io/auth-secret",
		"Ingress metadata.annotations.nginx.ingress.kubernetes.io/auth-secret",
		"Ingress metadata.annotations.nginx.ingress.kubernetes.io/auth-tls-secret",
		"Ingress metadata.annotations.nginx.ingress.kubernetes.io/fastcgi-params-configmap",
		"PersistentVolume spec.azureFile.secretName", "PersistentVolume spec.storageClassName",
		"PersistentVolumeClaim spec.storageClassName", "PersistentVolumeClaim spec.volumeName",
		"ServiceAccount imagePullSecrets.name",
		"StatefulSet spec.serviceName", "StatefulSet spec.volumeClaimTemplates.spec.storageClassName",
		"StorageClass parameters.adminSecretName", "StorageClass parameters.secretName",
		"StorageClass parameters.secretRef", "StorageClass parameters.userSecretName",
		"ValidatingAdmissionPolicyBinding spec.policyName":
		return updatesName
	case "Role rules.resourceNames", "ClusterRole rules.resourceNames":
		// Kustomize does not read the rule's resources, so a namesake of one of these kinds is enough.
		for _, kind := range []string{"ConfigMap", "Secret", "PersistentVolume"} {
			namesake := ix.scopes.Effective(object.ID{Kind: kind, Name: ref.id.Name}, s.id.Namespace)
			if slices.ContainsFunc(ix.candidates(namesake), func(id object.ID) bool { return ix.byFormerID[id] != nil }) {
				return updatesName
			}
		}
	}
	return updatesNothing
}

// podUpdate is for a field beneath the pod spec of a kind.
func podUpdate(kind, field string) kustomizeUpdate {
	switch strings.Replace(field, "initContainers.", "containers.", 1) {
	case "containers.env.valueFrom.configMapKeyRef.name", "containers.env.valueFrom.secretKeyRef.name",
		"containers.envFrom.configMapRef.name", "containers.envFrom.secretRef.name", "imagePullSecrets.name",
		"volumes.configMap.name", "volumes.secret.secretName",
		"volumes.projected.sources.configMap.name", "volumes.projected.sources.secret.name":
		if kind != "ReplicationController" {
			return updatesName
		}
	case "priorityClassName", "serviceAccountName", "volumes.persistentVolumeClaim.claimName":
		if kind != "PodTemplate" && kind != "ReplicaSet" {
			return updatesName
		}
	}
	return updatesNothing
}

func withoutIndexes(path yamlnode.Path) string {
	isIndex := func(segment string) bool { return strings.Trim(segment, "0123456789") == "" }
	return strings.Join(slices.DeleteFunc(slices.Clone(path), isIndex), ".")
}
