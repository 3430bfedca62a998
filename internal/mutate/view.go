package mutate

import (
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// view is an object as a patch sees it: without hidden annotations, and with
// empty maps for labels and annotations that are null or absent.
type view struct {
	*object.Object
	source *object.Object
	// visible is the source without hidden annotations, before any empty map was filled in.
	visible *yamlnode.Node
	// filled lists the empty maps, each after the one that holds it.
	filled []yamlnode.Path
}

func viewOf(o *object.Object) view {
	v := view{source: o, visible: o.Visible()}
	root := v.visible
	for _, metadata := range metadataPaths(o) {
		for _, path := range []yamlnode.Path{metadata, metadata.Child("labels"), metadata.Child("annotations")} {
			if yamlnode.IsNull(yamlnode.Get(root, path...)) {
				root = yamlnode.Set(root, path, yamlnode.Map())
				v.filled = append(v.filled, path)
			}
		}
	}
	v.Object = o.With(root)
	return v
}

// metadataPaths returns where the object and its templates have metadata. A CronJob has two templates.
func metadataPaths(o *object.Object) []yamlnode.Path {
	paths := []yamlnode.Path{{"metadata"}}
	pod, _ := workload.PodOf(o)
	for depth, field := range pod.Path {
		if field != "spec" {
			paths = append(paths, pod.Path[:depth+1].Child("metadata"))
		}
	}
	return paths
}

// commit returns the source object with a patched view as its content.
func (v view) commit(patched *yamlnode.Node) (*object.Object, error) {
	if patched == v.Root() {
		return v.source, nil
	}
	patched = v.withoutFilled(patched)
	if err := checkPatched(v.Object, object.New(patched)); err != nil {
		return nil, err
	}
	return v.source.WithVisible(patched), nil
}

// withoutFilled takes out the maps that the view filled in, where they are still empty.
func (v view) withoutFilled(patched *yamlnode.Node) *yamlnode.Node {
	for _, path := range slices.Backward(v.filled) {
		now, was := yamlnode.Get(patched, path...), yamlnode.Get(v.visible, path...)
		switch {
		case !yamlnode.IsMap(now) || len(now.Content) > 0:
		case was == nil:
			patched = yamlnode.Delete(patched, path...)
		default:
			patched = yamlnode.Set(patched, path, was)
		}
	}
	return patched
}
