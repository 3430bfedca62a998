package validate

import "testing"

func TestAdmissionParams(t *testing.T) {
	for _, kind := range []string{"ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"} {
		chart := func(paramRef string) string {
			return core("ConfigMap", "it") + document(admissionGroup+"/v1", kind, "limits", "spec: {paramKind: {apiVersion: v1, kind: ConfigMap}}") +
				document(admissionGroup+"/v1", kind+"Binding", "limits", "spec: {policyName: limits, paramRef: {name: it, "+paramRef+"}}")
		}
		rename := []string{"name: it", "name: other"}
		for name, c := range map[string]struct {
			scenario
			fields string
		}{
			"renamed":                 {scenario{chart: chart("namespace: pond"), edits: rename}, "spec.paramRef.name"},
			"renamed with paramRef":   {scenario{chart: chart("namespace: pond"), edits: append(rename, rename...)}, ""},
			"in a request's own":      {scenario{chart: chart(""), edits: rename}, "spec.paramRef.name"},
			"in another namespace":    {scenario{chart: chart("namespace: lake"), edits: rename}, ""},
			"of another kind":         {scenario{chart: chart(""), edits: append(rename, "kind: ConfigMap}", "kind: Secret}")}, ""},
			"deleted":                 {scenario{chart: chart("parameterNotFoundAction: Deny"), deleted: []int{0}}, "spec.paramRef.name"},
			"deleted, and not needed": {scenario{chart: chart("parameterNotFoundAction: Allow"), deleted: []int{0}}, ""},
		} {
			if got := danglingFields(t, c.scenario); got != c.fields {
				t.Errorf("%s, %s: got %q, want %q", kind, name, got, c.fields)
			}
		}
	}
}

func TestResourceNames(t *testing.T) {
	role := func(group, resource string) string {
		return document(rbacV1, "Role", "reader", "rules: [{apiGroups: ["+group+"], resources: ["+resource+"], resourceNames: [it]}]")
	}
	crd := document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "mice.a.test", "spec: {group: a.test, names: {kind: Mouse, plural: mice}}")
	for name, c := range map[string]struct {
		scenario
		fields string
	}{
		"deleted, for a program to create": {scenario{chart: core("Secret", "it") + role(`""`, "secrets"), deleted: []int{0}}, ""},
		"a CRD's plural": {
			scenario{chart: document("a.test/v1", "Mouse", "it", "") + crd + role("a.test", "mice"), edits: []string{"name: it", "name: other"}}, "rules[0].resourceNames[0]",
		},
		"Kustomize leaves a Service's name": {scenario{chart: core("Service", "it") + role(`""`, "services"), change: each(overlaid)}, "rules[0].resourceNames[0]"},
		"unless a ConfigMap has it too":     {scenario{chart: core("Service", "it") + core("ConfigMap", "it") + role(`""`, "services"), change: each(overlaid)}, ""},
	} {
		if got := danglingFields(t, c.scenario); got != c.fields {
			t.Errorf("%s: got %q, want %q", name, got, c.fields)
		}
	}
}
