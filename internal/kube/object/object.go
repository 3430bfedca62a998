// Package object is a Kubernetes object that keeps its source text, so that
// writing it back costs only what changed. Objects are immutable: each With
// method returns a new one, or the receiver if there is nothing to change.
package object

import (
	"strings"
	"sync/atomic"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Object is one item of a package or stream.
type Object struct {
	root       *yamlnode.Node
	source     *source
	file       File
	apiVersion string
	id         ID
	// visible caches visibleAnnotations.
	visible atomic.Pointer[yamlnode.Node]
}

// ID is an object's identity to the API server. Namespace is "" where the object names none.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// String names the object in messages: "Deployment shop/web".
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// File says where the host keeps an object.
type File struct {
	// Subpackage is "" for an item of the package being rendered. Otherwise it
	// is the folder of the subpackage that the item belongs to.
	Subpackage string
	// Path has forward slashes. It is "" if the object is in no file.
	Path string
	// Index is the object's position among the documents of the file.
	Index int
}

// New returns the object with the given root, which should be a mapping.
func New(root *yamlnode.Node) *Object { return (&Object{}).With(root) }

// With returns the object with another root, in the same file. What the new
// root shares with the old one is still written from the source text.
func (o *Object) With(root *yamlnode.Node) *Object {
	if root == o.root {
		return o
	}
	apiVersion, metadata := yamlnode.Text(root, "apiVersion"), yamlnode.Get(root, "metadata")
	return &Object{
		root: root, source: o.source, file: o.file, apiVersion: apiVersion,
		id: ID{GroupOf(apiVersion), yamlnode.Text(root, "kind"), yamlnode.Text(metadata, "namespace"), yamlnode.Text(metadata, "name")},
	}
}

// WithField returns the object with value at path.
func (o *Object) WithField(path yamlnode.Path, value *yamlnode.Node) *Object {
	return o.With(yamlnode.Set(o.root, path, yamlnode.Fold(o.Get(path...), value)))
}

// WithFile returns the object kept in another file.
func (o *Object) WithFile(file File) *Object {
	if file == o.file {
		return o
	}
	moved := o.clone()
	moved.file = file
	return moved
}

func (o *Object) clone() *Object {
	return &Object{root: o.root, source: o.source, file: o.file, apiVersion: o.apiVersion, id: o.id}
}

// GroupOf returns the group of an apiVersion: "apps" for apps/v1, "" for v1.
func GroupOf(apiVersion string) string {
	if group, _, found := strings.Cut(apiVersion, "/"); found {
		return group
	}
	return ""
}

// Root returns the whole object, hidden annotations included.
func (o *Object) Root() *yamlnode.Node { return o.root }

// Get returns the node at path, or nil.
func (o *Object) Get(path ...string) *yamlnode.Node { return yamlnode.Get(o.root, path...) }

// Text returns the scalar at path as it is written, or "".
func (o *Object) Text(path ...string) string { return yamlnode.Text(o.root, path...) }

// File returns where the host keeps the object.
func (o *Object) File() File { return o.file }

// ID returns the object's identity.
func (o *Object) ID() ID { return o.id }

// APIVersion returns the apiVersion field, or "".
func (o *Object) APIVersion() string { return o.apiVersion }

// Kind returns the kind field, or "".
func (o *Object) Kind() string { return o.id.Kind }

// Name returns metadata.name, or "".
func (o *Object) Name() string { return o.id.Name }

// Namespace returns metadata.namespace, or "".
func (o *Object) Namespace() string { return o.id.Namespace }

// Is reports whether the object has this group and kind. The core group is "".
func (o *Object) Is(group, kind string) bool { return o.id.Group == group && o.id.Kind == kind }

// String names the object in messages.
func (o *Object) String() string { return o.id.String() }

// Labels returns the object's own labels.
func (o *Object) Labels() map[string]string { return yamlnode.StringMap(o.Get("metadata", "labels")) }
