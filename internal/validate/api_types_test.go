package validate

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistrationv1beta1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1beta1"
)

// nameField is a text field of a built-in kind that, to judge by its key, may name an object.
type nameField struct {
	apiVersion, kind string
	// path is dotted, with "*" for the items of a list.
	path string
	// declaration is "GoType.key".
	declaration string
}

var namingKey = regexp.MustCompile(`(?i)(name|ref|reference|class|driver|secret|configmap|account|service|endpoint|provisioner|attacher|namespace)s?$`)

// builtInNameFields returns the name fields of every version of every built-in kind, each path of a kind once.
func builtInNameFields(t *testing.T) []nameField {
	t.Helper()
	types := runtime.NewScheme()
	all := runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme, apiextensionsv1beta1.AddToScheme,
		apiregistrationv1.AddToScheme, apiregistrationv1beta1.AddToScheme)
	if err := all.AddToScheme(types); err != nil {
		t.Fatal(err)
	}
	fields := map[string]nameField{}
	for kind, goType := range types.AllKnownTypes() {
		if !reflect.PointerTo(goType).Implements(reflect.TypeFor[metav1.Object]()) {
			continue
		}
		for _, field := range nameFieldsOf(goType, nameField{apiVersion: kind.GroupVersion().String(), kind: kind.Kind}, nil) {
			key := kind.GroupKind().String() + " " + field.path
			if field.apiVersion <= cmp.Or(fields[key].apiVersion, field.apiVersion) {
				fields[key] = field
			}
		}
	}
	var sorted []nameField
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		sorted = append(sorted, fields[key])
	}
	return sorted
}

// nameFieldsOf walks the type of a field. It enters a recursive type twice, and leaves out status and the metadata of templates.
func nameFieldsOf(goType reflect.Type, at nameField, entered []reflect.Type) []nameField {
	switch goType.Kind() {
	case reflect.String:
		if namingKey.MatchString(at.declaration) {
			return []nameField{at}
		}
	case reflect.Pointer:
		return nameFieldsOf(goType.Elem(), at, entered)
	case reflect.Slice, reflect.Map:
		at.path += ".*"
		return nameFieldsOf(goType.Elem(), at, entered)
	case reflect.Struct:
		first := slices.Index(entered, goType)
		if first >= 0 && slices.Contains(entered[first+1:], goType) {
			return nil
		}
		var fields []nameField
		for member := range goType.Fields() {
			key, _, _ := strings.Cut(member.Tag.Get("json"), ",")
			child := at
			if key != "" {
				child.path, child.declaration = strings.TrimPrefix(at.path+"."+key, "."), goType.Name()+"."+key
			}
			if (key != "" || member.Anonymous) && key != "status" && (key != "metadata" || at.path == "") {
				fields = append(fields, nameFieldsOf(member.Type, child, append(slices.Clip(entered), goType))...)
			}
		}
		return fields
	default:
	}
	return nil
}
