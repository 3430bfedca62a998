package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// This file reads the references that no referenceField can describe: lists of names, keys, and kinds that another object gives.

// kindsByResource has the kinds that the charts rendered. No reference to another can have broken.
type kindsByResource map[schema.GroupResource]string

func renderedKinds(ix *index) kindsByResource {
	// Gateway is the one kind in referenceSources whose plural the guess gets wrong.
	plurals := map[schema.GroupKind]string{{Group: gatewayGroup, Kind: "Gateway"}: "gateways"}
	for _, s := range ix.subjects {
		if s.IsCRD() {
			plurals[schema.GroupKind{Group: s.Text("spec", "group"), Kind: s.Text("spec", "names", "kind")}] = s.Text("spec", "names", "plural")
		}
	}
	kinds := kindsByResource{}
	for _, o := range ix.originals {
		kind := schema.GroupKind{Group: o.id.Group, Kind: o.id.Kind}
		if plurals[kind] == "" {
			guess, _ := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
			plurals[kind] = guess.Resource
		}
		kinds[schema.GroupResource{Group: kind.Group, Resource: plurals[kind]}] = kind.Kind
	}
	return kinds
}

func (k kindsByResource) kind(group, resource string) string {
	return k[schema.GroupResource{Group: group, Resource: resource}]
}

// coveredBy returns the group and kind of all that a rule of RBAC or admission covers, in order.
func (k kindsByResource) coveredBy(rule workload.Field) []object.ID {
	has := func(list, want string) bool {
		return slices.ContainsFunc(rule.Items(list), func(item workload.Field) bool {
			text, _, _ := strings.Cut(yamlnode.Text(item.Node), "/") // a subresource has the name of its object
			return text == want || text == "*"
		})
	}
	var covered []object.ID
	for resource, kind := range k {
		if has("apiGroups", resource.Group) && has("resources", resource.Resource) {
			covered = append(covered, object.ID{Group: resource.Group, Kind: kind})
		}
	}
	slices.SortFunc(covered, func(a, b object.ID) int { return strings.Compare(a.Kind+" "+a.Group, b.Kind+" "+b.Group) })
	return covered
}

// resourceNames returns the objects that the rules of a role, or of an admission policy or its binding, pick by name.
func resourceNames(s *subject, kinds kindsByResource) []reference {
	var rules []workload.Field
	switch s.id.Group {
	case rbacGroup:
		rules = s.top().Items("rules")
	case admissionGroup:
		rules = slices.Concat(expand(s.top(), "spec.**.resourceRules.*"), expand(s.top(), "spec.**.excludeResourceRules.*"))
	}
	var references []reference
	for _, rule := range rules {
		names := rule.Items("resourceNames")
		if len(names) == 0 {
			continue
		}
		for _, kind := range kinds.coveredBy(rule) {
			references = append(references, listedNames(kind, names)...)
		}
	}
	return references
}

// listedNames returns a reference for each name of a list that picks objects of one kind.
// They are optional: a listed object may be one that a program creates, and to pick what is gone does no harm.
func listedNames(kind object.ID, names []workload.Field) []reference {
	listed, references := make([]string, len(names)), make([]reference, len(names))
	for i, name := range names {
		listed[i] = yamlnode.Text(name.Node)
		references[i] = reference{id: object.ID{Group: kind.Group, Kind: kind.Kind, Name: listed[i]}, path: name.Path, optional: true, listed: listed}
	}
	return references
}

// listedNamespaces returns the namespaces that a pod's affinity or a FlowSchema's rules are limited to.
func listedNamespaces(s *subject) []reference {
	var lists []workload.Field
	switch {
	case s.pod.Node != nil:
		lists = expand(s.pod.Field, "spec.affinity.**.namespaces")
	case s.Is(flowControlGroup, "FlowSchema"):
		lists = expand(s.top(), "spec.rules.*.resourceRules.*.namespaces")
	}
	var references []reference
	for _, list := range lists {
		references = append(references, listedNames(object.ID{Kind: "Namespace"}, list.Items())...)
	}
	return references
}

// quotaClasses returns the classes that a ResourceQuota is limited to, or that its keys start with.
func quotaClasses(s *subject) []reference {
	if !s.Is("", "ResourceQuota") {
		return nil
	}
	var references []reference
	for _, expression := range s.top().Items("spec", "scopeSelector", "matchExpressions") {
		for _, class := range []object.ID{{Group: schedulingGroup, Kind: "PriorityClass"}, {Group: storageGroup, Kind: "VolumeAttributesClass"}} {
			if yamlnode.Text(expression.Node, "scopeName") == class.Kind {
				references = append(references, listedNames(class, expression.Items("values"))...)
			}
		}
	}
	hard := s.top().Child("spec", "hard")
	for _, key := range yamlnode.Keys(hard.Node) {
		for _, class := range []object.ID{{Group: storageGroup, Kind: "StorageClass"}, {Group: resourceGroup, Kind: "DeviceClass"}} {
			name, _, found := strings.Cut(key, "."+strings.ToLower(class.Kind)+"."+class.Group+"/")
			if found {
				class.Name = name
				references = append(references, reference{id: class, path: hard.Path.Child(key), suffix: key[len(name):], optional: true})
			}
		}
	}
	return references
}

// admissionParams returns the object that a binding passes to its policy. Only the policy knows its kind.
func (ix *index) admissionParams(s *subject) []reference {
	policyKind, isBinding := strings.CutSuffix(s.id.Kind, "Binding")
	if !isBinding || s.id.Group != admissionGroup {
		return nil
	}
	policies := ix.resolve(object.ID{Group: admissionGroup, Kind: policyKind, Name: s.Text("spec", "policyName")})
	if len(policies) == 0 {
		return nil
	}
	field := referenceField{
		path:  "spec.paramRef.name",
		group: object.GroupOf(policies[0].Text("spec", "paramKind", "apiVersion")), kind: policies[0].Text("spec", "paramKind", "kind"),
		optional: s.Text("spec", "paramRef", "parameterNotFoundAction") == "Allow",
	}
	return field.read(s.top(), nil)
}
