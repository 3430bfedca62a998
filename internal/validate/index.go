package validate

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/config"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/validate/apiserver"
)

// defaultNamespace is where kubectl and Kustomize take an object to be if nothing says otherwise.
const defaultNamespace = "default"

// index is all that the rules read.
type index struct {
	// config tells which layer a setting comes from, and spec is its Spec.
	config  config.Config[Spec]
	spec    Spec
	storage fn.Storage
	records record.Set
	scopes  object.Scopes
	// subjects is the deployable items, in order.
	subjects []*subject
	// byID holds the subjects that have a name, by effective identity.
	byID map[object.ID][]*subject
	// byFormerID holds the subjects that Kustomize renamed, by each name that they had.
	byFormerID map[object.ID][]*subject
	// originals is every entry of every record.
	originals []*original
	// namespaces is those of the subjects and the originals, sorted.
	namespaces []string
}

// subject is a deployable object and what several rules need to know of it.
type subject struct {
	// Object is what the cluster gets. For an encrypted item, that is the Secret that it provides.
	*object.Object
	// stored is the item itself.
	stored *object.Object
	// id has the effective namespace.
	id object.ID
	// record is that of the object's release, or nil.
	record *record.Stored
	// original is nil unless a record has the object.
	original *original
	// pod.Node is nil if the object runs no pods.
	pod       workload.Pod
	podLabels map[string]string
	selectors []workload.SelectorField
	// verdict is the API server's answer to the object.
	verdict apiserver.Verdict
}

// original is an object as the chart rendered it.
type original struct {
	*record.Entry
	record *record.Stored
	// id has the effective namespace.
	id object.ID
	// now is what became of the object, or nil if it is not among the items.
	now *subject
}

func newIndex(in fn.Input, records record.Set, loaded config.Config[Spec]) *index {
	ix := &index{
		config: loaded, spec: loaded.Spec, storage: in.Storage, records: records, scopes: object.ScopesOf(in.Items),
		byID: make(map[object.ID][]*subject, len(in.Items)), byFormerID: map[object.ID][]*subject{},
	}
	originals := map[*record.Entry]*original{}
	for _, stored := range records.All {
		for i := range stored.Objects {
			entry := &stored.Objects[i]
			originals[entry] = &original{Entry: entry, record: stored, id: ix.effective(entry.ID, stored)}
			ix.originals = append(ix.originals, originals[entry])
		}
	}
	deployable := slices.DeleteFunc(slices.Clone(in.Items), func(o *object.Object) bool { return !o.Deployable() })
	server := apiserver.New(in.Items)
	ix.subjects = parallel.Map(deployable, func(item *object.Object) *subject {
		s := ix.newSubject(item, originals)
		s.verdict = ix.askServer(server, s)
		return s
	})
	for _, s := range ix.subjects {
		ix.add(s)
	}
	ix.pairByIdentity()
	ix.namespaces = ix.usedNamespaces()
	return ix
}

func (ix *index) usedNamespaces() []string {
	used := map[string]bool{}
	for _, s := range ix.subjects {
		used[s.id.Namespace] = true
	}
	for _, o := range ix.originals {
		used[o.id.Namespace] = true
	}
	delete(used, "")
	return slices.Sorted(maps.Keys(used))
}

func (ix *index) newSubject(item *object.Object, originals map[*record.Entry]*original) *subject {
	o := item.ProvidedSecret()
	release, entry := ix.records.Of(o)
	s := &subject{
		Object: o, stored: item, id: ix.effective(o.ID(), release),
		record: release, original: originals[entry], selectors: workload.SelectorsOf(o),
	}
	if pod, found := workload.PodOf(o); found {
		s.pod, s.podLabels = pod, pod.Labels()
	}
	return s
}

// add makes a subject findable by its names, and from its record's entry.
func (ix *index) add(s *subject) {
	if s.id.Name != "" {
		ix.byID[s.id] = append(ix.byID[s.id], s)
	}
	for _, name := range s.FormerNames() {
		former := s.id
		former.Name = name
		ix.byFormerID[former] = append(ix.byFormerID[former], s)
	}
	if s.original != nil && s.original.now == nil {
		s.original.now = s
	}
}

// effective returns id with the namespace that the object gets when its release is applied.
func (ix *index) effective(id object.ID, stored *record.Stored) object.ID {
	if stored == nil {
		return ix.scopes.Effective(id, defaultNamespace)
	}
	return ix.scopes.Effective(id, cmp.Or(stored.Namespace, defaultNamespace))
}

// pairByIdentity finds by their identity the rendered objects whose annotations
// no longer lead to their entry. Otherwise a step that drops all annotations
// would switch off every comparison with the chart.
func (ix *index) pairByIdentity() {
	for _, o := range ix.originals {
		if o.now != nil || o.DeletedBy != "" {
			continue
		}
		for _, id := range o.record.Identities(o.Entry) {
			for _, s := range ix.byID[ix.effective(id, o.record)] {
				unclaimed := s.original == nil && s.Annotation(object.AddedByAnnotation) == ""
				if o.now == nil && unclaimed && s.File().Subpackage == o.record.Item.File().Subpackage {
					o.now, s.original, s.record = s, o, o.record
				}
			}
		}
	}
}

// top returns the whole object as a field, from which to reach the others.
func (s *subject) top() workload.Field { return workload.Field{Node: s.Root()} }

// needs yields the objects that the subject's pods refer to, but for the ServiceAccount that every namespace has.
func (s *subject) needs() iter.Seq2[object.ID, workload.Reference] {
	return func(yield func(object.ID, workload.Reference) bool) {
		for _, reference := range s.pod.References() {
			id := object.ID{Kind: reference.Kind, Namespace: s.id.Namespace, Name: reference.Name}
			if id.Kind == "ServiceAccount" && id.Name == "default" {
				continue
			}
			if !yield(id, reference) {
				return
			}
		}
	}
}

// resolve returns the objects that a pod's reference leads to. Kustomize brings
// references in line with its renames only after the last function has run.
func (ix *index) resolve(id object.ID) []*subject {
	if found := ix.byID[id]; found != nil {
		return found
	}
	return ix.byFormerID[id]
}
