package validate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// reference is one object's mention of another by name.
type reference struct {
	// id has the effective namespace. Where a cluster-scoped object gives none, it is empty, and any will do.
	id object.ID
	// path leads to the name.
	path yamlnode.Path
	// prefix and suffix are the field's text around the name, as in "NAMESPACE/NAME".
	prefix, suffix string
	// hasNamespace says that the reference gives a namespace, and does not take that of its own object.
	hasNamespace bool
	// optional says that the object works without its target.
	optional bool
	// listed is all the names of a list that picks objects. An old name does no harm there beside the new one.
	listed []string
}

// text returns what the field has to hold in order to refer to this name.
func (r reference) text(name string) string { return r.prefix + name + r.suffix }

// references returns all that a subject names.
func (ix *index) references(s *subject, kinds kindsByResource) []reference {
	var references []reference
	if s.pod.Node != nil {
		for id, need := range s.needs() {
			references = append(references, reference{id: id, path: need.Path, optional: need.Optional})
		}
	}
	for _, source := range referenceSources {
		for _, part := range source.partsOf(s) {
			for _, field := range source.fields {
				references = append(references, field.read(part, kinds)...)
			}
		}
	}
	references = slices.Concat(references, resourceNames(s, kinds), listedNamespaces(s), quotaClasses(s), ix.admissionParams(s))
	for i := range references {
		references[i].id = ix.scopes.Effective(references[i].id, s.id.Namespace)
	}
	return references
}

// partsOf returns the fields of a subject at which the source's paths start.
func (source referenceSource) partsOf(s *subject) []workload.Field {
	switch {
	case source.kind == anyPod && s.pod.Node != nil:
		return expand(s.pod.Field, source.at)
	case source.kind == anyKind, source.kind == s.id.Kind && source.group == s.id.Group:
		return expand(s.top(), source.at)
	}
	return nil
}

// expand returns the fields that a dotted path leads to. "*" is each item of a list, and "**" is a field and all beneath it.
func expand(from workload.Field, path string) []workload.Field {
	if path == "" {
		return []workload.Field{from}
	}
	var fields []workload.Field
	switch segment, rest, _ := strings.Cut(path, "."); {
	case segment == "*":
		for _, item := range from.Items() {
			fields = append(fields, expand(item, rest)...)
		}
	case segment == "**":
		fields = expand(from, rest)
		for _, item := range from.Items() {
			fields = append(fields, expand(item, path)...)
		}
		for _, key := range yamlnode.Keys(from.Node) {
			fields = append(fields, expand(from.Child(key), path)...)
		}
	case yamlnode.Get(from.Node, segment) != nil:
		return expand(from.Child(segment), rest)
	}
	return fields
}

// read returns the references that the field makes beneath a part of an object.
func (f referenceField) read(part workload.Field, kinds kindsByResource) []reference {
	parentPath, key, inBrackets := strings.Cut(strings.TrimSuffix(f.path, "]"), "[")
	if !inBrackets {
		dot := strings.LastIndex(f.path, ".")
		parentPath, key = f.path[:max(dot, 0)], f.path[dot+1:]
	}
	var references []reference
	for _, parent := range expand(part, parentPath) {
		text := yamlnode.Text(parent.Node, key)
		if text == "" {
			continue
		}
		id := object.ID{Group: f.group, Kind: f.kind, Namespace: yamlnode.Text(parent.Node, namespaceKey(key)), Name: text}
		if key == "name" {
			id.Group, id.Kind = f.targetKind(parent.Node, kinds)
		}
		id = parseName(id)
		if id.Kind == "" {
			continue
		}
		references = append(references, reference{
			id: id, path: parent.Path.Child(key), prefix: strings.TrimSuffix(text, id.Name), hasNamespace: id.Namespace != "",
			optional: f.optional || yamlnode.Equal(yamlnode.Get(parent.Node, "optional"), yamlnode.Bool(true)),
		})
	}
	return references
}

// namespaceKey returns the key that may stand beside a name and give its namespace.
func namespaceKey(nameKey string) string {
	if strings.HasSuffix(nameKey, "name") {
		return nameKey + "space"
	}
	return strings.TrimSuffix(strings.TrimSuffix(nameKey, "Name"), "Ref") + "Namespace"
}

// targetKind reads the group and kind that a map may give beside the key "name".
func (f referenceField) targetKind(parent *yamlnode.Node, kinds kindsByResource) (group, kind string) {
	group = cmp.Or(yamlnode.Text(parent, "apiGroup"), yamlnode.Text(parent, "group"), f.group)
	kind = cmp.Or(yamlnode.Text(parent, "kind"), f.kind, kinds.kind(group, yamlnode.Text(parent, "resource")))
	switch apiVersion := yamlnode.Text(parent, "apiVersion"); {
	case apiVersion != "":
		return object.GroupOf(apiVersion), kind
	case kind != f.kind && yamlnode.Get(parent, "group") != nil:
		return yamlnode.Text(parent, "group"), kind // a route's parent may be a Service, of the group ""
	}
	return group, kind
}

// parseName returns the object that id stands for where its name is more than a name, or the zero ID if there is none.
func parseName(id object.ID) object.ID {
	const template = "${" // a provisioner fills it in for each claim
	if strings.Contains(id.Namespace, template) {
		id.Namespace = ""
	}
	account, isAccount := strings.CutPrefix(id.Name, "system:serviceaccount:")
	isSubject := (id.Kind == "User" || id.Kind == "Group") && cmp.Or(id.Group, rbacGroup) == rbacGroup
	switch {
	case isSubject && isAccount:
		namespace, name, _ := strings.Cut(account, ":")
		return object.ID{Kind: "ServiceAccount", Namespace: namespace, Name: name}
	case isSubject, strings.Contains(id.Name, template):
		return object.ID{}
	case strings.Contains(id.Name, "/") && (id.Kind == "Secret" || id.Kind == "ConfigMap"):
		id.Namespace, id.Name, _ = strings.Cut(id.Name, "/")
	}
	return id
}
