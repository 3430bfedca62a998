package validate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

const (
	rbacV1    = rbacGroup + "/v1"
	gatewayV1 = gatewayGroup + "/v1"
)

// danglingFields returns the fields that dangling-reference reports.
func danglingFields(t *testing.T, s scenario) string {
	t.Helper()
	var fields []string
	for _, f := range slices.DeleteFunc(s.run(t), func(f finding.Finding) bool { return f.Rule != "dangling-reference" }) {
		fields = append(fields, f.Field.String())
	}
	return strings.Join(fields, " ")
}

func TestWhichObjectAReferenceMeans(t *testing.T) {
	const (
		hpa   = "autoscaling/v2 HorizontalPodAutoscaler"
		class = storageGroup + "/v1 StorageClass"
		role  = rbacV1 + " Role"
		csi   = "csi.storage.k8s.io/node-stage-secret-name"
	)
	for _, c := range []struct{ from, fields, to, want string }{
		{hpa, "spec: {scaleTargetRef: {apiVersion: a.test/v1, kind: Rollout, name: it}}", "a.test/v1 Rollout", "spec.scaleTargetRef.name"},
		{hpa, "spec: {scaleTargetRef: {kind: StatefulSet, name: it}}", "apps/v1 Deployment", ""},
		{networkingGroup + "/v1 Ingress", "spec: {rules: [{http: {paths: [{}, {backend: {service: {name: it}}}]}}]}", "v1 Service", "spec.rules[0].http.paths[1].backend.service.name"},
		{rbacV1 + " RoleBinding", `roleRef: {apiGroup: "", kind: Role, name: it}`, role, "roleRef.name"},
		{rbacV1 + " RoleBinding", "subjects: [{kind: User, name: it}, {kind: ServiceAccount, name: it}]", "v1 ServiceAccount", "subjects[1].name"},
		{rbacV1 + " ClusterRoleBinding", "subjects: [{kind: ServiceAccount, name: it, namespace: pond}]", "v1 ServiceAccount", "subjects[0].name"},
		{rbacV1 + " ClusterRoleBinding", "subjects: [{kind: ServiceAccount, name: it, namespace: lake}]", "v1 ServiceAccount", ""},
		{role, `rules: [{apiGroups: [""], resources: [pods, secrets], resourceNames: [it]}]`, "v1 Secret", "rules[0].resourceNames[0]"},
		{role, "rules: [{apiGroups: [apps], resources: [deployments/scale], resourceNames: [it]}]", "apps/v1 Deployment", "rules[0].resourceNames[0]"},
		{role, `rules: [{apiGroups: ["*"], resources: ["*"], resourceNames: [it]}]`, "apps/v1 Deployment", "rules[0].resourceNames[0]"},
		{role, "rules: [{apiGroups: [" + gatewayGroup + "], resources: [gateways], resourceNames: [it]}]", gatewayV1 + " Gateway", "rules[0].resourceNames[0]"},
		{role, "rules: [{apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [it]}]", "apps/v1 Deployment", ""},
		{role, "rules: [{apiGroups: [a.test], resources: [secrets], resourceNames: [it]}]", "v1 Secret", ""},
		{role, `rules: [{apiGroups: [""], resources: [secrets], resourceNames: [it, other]}]`, "v1 Secret", ""},
		{"v1 PersistentVolume", "spec: {azureFile: {secretName: it, secretNamespace: pond}}", "v1 Secret", "spec.azureFile.secretName"},
		{"v1 PersistentVolume", "spec: {glusterfs: {endpoints: it, endpointsNamespace: lake}}", "v1 Endpoints", ""},
		{class, "parameters: {secretRef: it, secretNamespace: lake}", "v1 Secret", ""},
		{class, "parameters: {" + csi + ": it, " + csi + "space: lake}", "v1 Secret", ""},
		{class, "parameters: {" + csi + ": it, " + csi + `space: "${pvc.namespace}"}`, "v1 Secret", `parameters["` + csi + `"]`},
		{class, "parameters: {" + csi + `: "${pvc.name}"}`, "v1 Secret", ""},
		{gatewayV1 + " HTTPRoute", `spec: {parentRefs: [{group: "", kind: Service, name: it}]}`, "v1 Service", "spec.parentRefs[0].name"},
	} {
		from, to := strings.Fields(c.from), strings.Fields(c.to)
		chart := document(to[0], to[1], "it", "") + document(from[0], from[1], "user", c.fields)
		if got := danglingFields(t, scenario{chart: chart, edits: []string{"name: it", "name: other"}}); got != c.want {
			t.Errorf("%s with %s, after its %s is renamed: got %q, want %q", c.from, c.fields, c.to, got, c.want)
		}
		if got := danglingFields(t, scenario{chart: chart}); got != "" {
			t.Errorf("%s with %s, unchanged: got %q", c.from, c.fields, got)
		}
	}
}

func TestReferencesAcrossNamespaces(t *testing.T) {
	binding := func(namespace, kind string) string {
		return document(rbacV1, "RoleBinding", "reader, namespace: "+namespace, fmt.Sprintf("roleRef: {kind: %s, name: auth-reader}", kind))
	}
	api := service("api", "") + document(admissionGroup+"/v1", "MutatingWebhookConfiguration", "hook", "webhooks: [{clientConfig: {service: {name: api, namespace: pond}}}]")
	clusterRole := document(rbacV1, "ClusterRole", "reader", `rules: [{apiGroups: [""], resources: [secrets], resourceNames: [db]}]`)
	runScenarios(t, map[string]scenario{
		"a RoleBinding leaves kube-system": {
			chart: binding("kube-system", "Role"), edits: []string{"kube-system", "lake"},
			want: `warning: dangling-reference: RoleBinding lake/reader (template 0.yaml): roleRef.name names Role auth-reader, which the chart expects in the namespace kube-system, but this object was moved from there; keep it in kube-system`,
		},
		"it stays":                    {chart: binding("kube-system", "Role")},
		"it names a ClusterRole":      {chart: binding("kube-system", "ClusterRole"), edits: []string{"kube-system", "lake"}},
		"it moves with its release":   {chart: binding("pond", "Role"), edits: []string{"pond", "lake"}},
		"Kustomize has yet to follow": {chart: api, change: each(overlaid)},
		"a reference with a namespace": {
			chart: api, edits: []string{"name: api", "name: api, namespace: lake"},
			want: `warning: dangling-reference: MutatingWebhookConfiguration hook (template 1.yaml): webhooks[0].clientConfig.service.name names Service pond/api, which became Service lake/api (template 0.yaml); write "api" with the namespace "lake"`,
		},
		"a user belongs to no namespace": {
			chart: document(rbacV1, "RoleBinding", "reader, namespace: kube-system", "subjects: [{kind: User, name: ann}]"), edits: []string{"kube-system", "lake"},
		},
		"a ClusterRole's name holds in any namespace": {
			chart: core("Secret", "db") + clusterRole, edits: []string{"name: db", "name: db, namespace: lake"},
		},
		"Kustomize follows a ClusterRole": {chart: core("Secret", "db") + clusterRole, change: each(overlaid)},
		"Kustomize leaves a parameter's namespace": {
			chart: core("Secret", "db") + document(storageGroup+"/v1", "StorageClass", "fast", "parameters: {secretName: db, secretNamespace: pond}"), change: each(overlaid),
			want: `warning: dangling-reference: StorageClass lake/eu-fast (template 1.yaml): parameters.secretName names Secret pond/db, which became Secret lake/eu-db (template 0.yaml); write "eu-db" with the namespace "lake"`,
		},
		"Kustomize does not follow a route": {
			chart: service("api", "") + document(gatewayV1, "HTTPRoute", "api", "spec: {rules: [{backendRefs: [{name: api}]}]}"), change: each(overlaid),
			want: `warning: dangling-reference: HTTPRoute lake/eu-api (template 1.yaml): spec.rules[0].backendRefs[0].name names Service api, which became Service lake/eu-api (template 0.yaml); write "eu-api"`,
		},
	})
}

func TestNamesWithinText(t *testing.T) {
	user := core("ServiceAccount", "web") + document(rbacV1, "ClusterRoleBinding", "reader", `subjects: [{kind: User, name: "system:serviceaccount:pond:web"}]`)
	runScenarios(t, map[string]scenario{
		"a ServiceAccount as a user": {
			chart: user, edits: []string{"name: web", "name: api"},
			want: `warning: dangling-reference: ClusterRoleBinding reader (template 1.yaml): subjects[0].name names ServiceAccount web, which became ServiceAccount api (template 0.yaml); write "system:serviceaccount:pond:api"`,
		},
		"it moves": {
			chart: user, edits: []string{"name: web", "name: web, namespace: lake"},
			want: `warning: dangling-reference: ClusterRoleBinding reader (template 1.yaml): subjects[0].name names ServiceAccount pond/web, which became ServiceAccount lake/web (template 0.yaml); write its new namespace and name`,
		},
		"an annotation with a namespace": {
			chart: core("Secret", "ca") + document(networkingGroup+"/v1", "Ingress", "web, annotations: {nginx.ingress.kubernetes.io/auth-tls-secret: pond/ca}", ""),
			edits: []string{"name: ca", "name: root"},
			want:  `warning: dangling-reference: Ingress web (template 1.yaml): metadata.annotations["nginx.ingress.kubernetes.io/auth-tls-secret"] names Secret ca, which became Secret root (template 0.yaml); write "pond/root"`,
		},
		"a quota's key": {
			chart: document(storageGroup+"/v1", "StorageClass", "fast", "") + document("v1", "ResourceQuota", "disk", "spec: {hard: {fast.storageclass.storage.k8s.io/requests.storage: 1Gi}}"),
			edits: []string{"name: fast", "name: ssd"},
			want:  `warning: dangling-reference: ResourceQuota disk (template 1.yaml): spec.hard["fast.storageclass.storage.k8s.io/requests.storage"] names StorageClass fast, which became StorageClass ssd (template 0.yaml); write "ssd.storageclass.storage.k8s.io/requests.storage"`,
		},
	})
}
