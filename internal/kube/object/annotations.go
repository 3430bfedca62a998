package object

import (
	"strings"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Our API group, and the annotations that we and others keep on objects.
const (
	Group      = "lastmile.dev"
	APIVersion = Group + "/v1alpha1"

	// ReleaseAnnotation names the RenderHelm config whose next render replaces the object.
	ReleaseAnnotation = Group + "/release"
	// SourceAnnotation names the template or file that the object came from.
	SourceAnnotation = Group + "/source"
	// OriginAnnotation leads to the object's entry in the RenderRecord, whatever it is renamed to.
	OriginAnnotation = Group + "/origin"
	// AddedByAnnotation names the Mutate config whose overlay or extras added the object.
	AddedByAnnotation = Group + "/added-by"
	// ChecksumAnnotation restarts the pods of a template whose configuration mutate changed.
	ChecksumAnnotation = Group + "/checksum"
	// DigestsAnnotation holds the Digests of a Secret that encrypt-secrets encrypted.
	DigestsAnnotation = Group + "/digests"
	// PrivateFieldsAnnotation lists the fields outside a Secret's data that hold a private value.
	// It is on the object so that validate-identity finds it in a process of its own.
	PrivateFieldsAnnotation = Group + "/private-fields"

	LocalConfigAnnotation = "config.kubernetes.io/local-config"
	HookAnnotation        = "helm.sh/hook"
	// PreviousNamesAnnotation is where Kustomize lists the names that an object had.
	PreviousNamesAnnotation = "internal.config.kubernetes.io/previousNames"
)

func annotationsPath() yamlnode.Path { return yamlnode.Path{"metadata", "annotations"} }

// IsHostAnnotation reports whether kpt, Kustomize or Helm uses key to track an item.
func IsHostAnnotation(key string) bool {
	switch prefix, name, _ := strings.Cut(key, "/"); prefix {
	case "internal.config.kubernetes.io", "internal.config.k8s.io", "kustomize.config.k8s.io", "postrenderer.helm.sh":
		return true
	case "config.kubernetes.io":
		return name == "path" || name == "index" || name == "origin"
	case "config.k8s.io":
		return name == "id"
	case "alpha.config.kubernetes.io":
		return name == "transformations"
	}
	return false
}

// IsHiddenAnnotation reports whether key is the host's or ours, and so hidden from patches.
func IsHiddenAnnotation(key string) bool {
	return strings.HasPrefix(key, Group+"/") || IsHostAnnotation(key)
}

// IsEncryptionAnnotation reports whether key is one in which our steps keep track of private values and their ciphertext.
func IsEncryptionAnnotation(key string) bool {
	return key == DigestsAnnotation || key == PrivateFieldsAnnotation || isHandoverAnnotation(key)
}

// Annotation returns one of the object's own annotations, or "".
func (o *Object) Annotation(key string) string { return o.Text("metadata", "annotations", key) }

// WithAnnotation returns the object with an annotation set.
func (o *Object) WithAnnotation(key, value string) *Object {
	return o.WithField(annotationsPath().Child(key), yamlnode.String(value))
}

// WithoutAnnotations returns the object without the annotations that drop
// accepts. If they were the only ones, the annotations field goes too.
func (o *Object) WithoutAnnotations(drop func(key string) bool) *Object {
	return o.With(o.rootWithAnnotations(yamlnode.Filter(o.Get(annotationsPath()...), func(key string) bool { return !drop(key) })))
}

// rootWithAnnotations returns the root with only those of its annotations that are kept.
func (o *Object) rootWithAnnotations(kept *yamlnode.Node) *yamlnode.Node {
	switch {
	case kept == o.Get(annotationsPath()...):
		return o.root
	case len(kept.Content) == 0:
		return yamlnode.Delete(o.root, annotationsPath()...)
	}
	return yamlnode.Set(o.root, annotationsPath(), kept)
}

// Release returns the name of the RenderHelm config that owns the object, or "".
func (o *Object) Release() string { return o.Annotation(ReleaseAnnotation) }

// Source returns the template or file that the object came from, or "".
func (o *Object) Source() string { return o.Annotation(SourceAnnotation) }

// Rendered reports whether a chart produced the object.
func (o *Object) Rendered() bool { return o.Annotation(OriginAnnotation) != "" }

// HandWritten reports whether no render, overlay or extra will produce the object again.
func (o *Object) HandWritten() bool {
	return o.Release() == "" && o.Annotation(AddedByAnnotation) == ""
}

// Deployable reports whether the object is meant for a cluster. The Kptfile,
// kustomizations, our own kinds and local-config objects are not.
func (o *Object) Deployable() bool {
	switch o.id.Group {
	case Group, "kpt.dev", "kustomize.config.k8s.io":
		return false
	}
	local := o.Annotation(LocalConfigAnnotation)
	return o.id.Kind != "" && o.apiVersion != "" && (local == "" || local == "false")
}

// Hooks returns the Helm hook events of the object, none if it is a live object.
func (o *Object) Hooks() []string {
	annotation := o.Get("metadata", "annotations", HookAnnotation)
	if annotation == nil {
		return nil
	}
	return HookEvents(yamlnode.Text(annotation))
}

// HookEvents returns the events that a helm.sh/hook annotation lists.
func HookEvents(annotation string) []string {
	events := strings.Split(strings.ToLower(annotation), ",")
	for i, event := range events {
		events[i] = strings.TrimSpace(event)
		if events[i] == "test-success" {
			events[i] = "test"
		}
	}
	return events
}

// IsHook reports whether the object is a Helm hook or test.
func (o *Object) IsHook() bool { return o.Get("metadata", "annotations", HookAnnotation) != nil }

// FormerNames returns the names that the object had before Kustomize renamed it.
func (o *Object) FormerNames() []string {
	return strings.FieldsFunc(o.Annotation(PreviousNamesAnnotation), func(r rune) bool { return r == ',' })
}

// NewLocalConfig returns an object of one of our kinds that hosts keep but do not deploy.
func NewLocalConfig(kind, name string, spec *yamlnode.Node) *Object {
	return New(yamlnode.Map()).
		WithField(yamlnode.Path{"apiVersion"}, yamlnode.String(APIVersion)).
		WithField(yamlnode.Path{"kind"}, yamlnode.String(kind)).
		WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String(name)).
		WithAnnotation(LocalConfigAnnotation, "true").
		WithField(yamlnode.Path{"spec"}, spec)
}
