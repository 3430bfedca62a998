package object

import (
	"slices"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Visible returns the object as patches and rules see it, without the hidden annotations.
func (o *Object) Visible() *yamlnode.Node { return o.rootWithAnnotations(o.visibleAnnotations()) }

// visibleAnnotations returns the annotations field itself if it has no hidden ones.
func (o *Object) visibleAnnotations() *yamlnode.Node {
	all := o.Get(annotationsPath()...)
	yamlnode.IndexKeys(all) // whoever patches an object also asks it for our annotations
	visible := o.visible.Load()
	if visible == nil {
		visible = yamlnode.Filter(all, func(key string) bool { return !IsHiddenAnnotation(key) })
		o.visible.Store(visible)
	}
	return visible
}

// WithVisible returns the object with a patched form of Visible as its content
// and its hidden annotations back in place. If the patched form means the same
// as before, it returns the receiver.
func (o *Object) WithVisible(patched *yamlnode.Node) *Object {
	all, visible, own := o.Get(annotationsPath()...), o.visibleAnnotations(), yamlnode.Get(patched, annotationsPath()...)
	if own == nil && visible != all && len(visible.Content) == 0 {
		own = visible // Visible leaves out an empty map
	}
	replaced, added := yamlnode.WithoutShared(visible, own)
	if yamlnode.IsMap(all) && yamlnode.IsMap(own) && len(replaced.Content) == 0 && !slices.ContainsFunc(yamlnode.Keys(added), IsHiddenAnnotation) {
		return o.withAddedAnnotations(patched, added.Content)
	}
	hidden := yamlnode.Filter(all, IsHiddenAnnotation)
	if yamlnode.IsMap(hidden) && len(hidden.Content) > 0 {
		content := hidden.Content
		if yamlnode.IsMap(own) {
			own = yamlnode.Filter(own, func(key string) bool { return yamlnode.Get(hidden, key) == nil })
			content = slices.Concat(own.Content, content)
		}
		patched = yamlnode.Set(patched, annotationsPath(), yamlnode.Map(content...))
	}
	return o.With(yamlnode.Fold(o.root, patched))
}

// withAddedAnnotations is WithVisible for a patch that at most adds annotations,
// as most do. It does not look at the others, and spares the result that too.
func (o *Object) withAddedAnnotations(patched *yamlnode.Node, added []*yamlnode.Node) *Object {
	all, visible := o.Get(annotationsPath()...), o.visibleAnnotations()
	result := o.With(yamlnode.Fold(o.root, yamlnode.Set(patched, annotationsPath(), yamlnode.Extend(all, added...))))
	if visible == all {
		result.visible.Store(result.Get(annotationsPath()...))
	} else {
		result.visible.Store(yamlnode.Extend(visible, added...))
	}
	return result
}
