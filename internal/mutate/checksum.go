package mutate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

func holdsData(o *object.Object) bool { return o != nil && (o.IsSecret() || o.Is("", "ConfigMap")) }

// patchedData returns the indexes of the ConfigMaps and Secrets whose data is
// not what the chart or the user wrote. One that replaces a deleted one counts too.
func (r *run) patchedData() []int {
	var indexes []int
	for _, ref := range r.history.Last.PatchedData {
		if at := r.history.Locate(ref).Index; at >= 0 && holdsData(r.items[at]) {
			indexes = append(indexes, at)
		}
	}
	deleted := map[object.ID]*object.Object{}
	for at, now := range r.items {
		var was *object.Object
		if at < len(r.in.Items) {
			was = r.in.Items[at]
		} else if now != nil {
			was = deleted[now.ID()]
		}
		if last := r.deleted[at]; holdsData(last) {
			deleted[last.ID()] = was
		}
		if was != nil && was != now && holdsData(now) && !maps.Equal(was.Data(), now.Data()) {
			indexes = append(indexes, at)
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// addChecksums does for patched data what a chart's checksum annotation does for the chart's.
func (r *run) addChecksums() {
	patched := map[object.ID]*object.Object{}
	for _, at := range r.patchedData() {
		patched[r.inNamespace(r.items[at].ID())] = r.items[at]
	}
	for at, o := range r.items {
		if len(patched) == 0 || !r.sees(o) {
			continue
		}
		pod, found := workload.PodOf(o)
		if !found || len(pod.Path) == 0 || !hasChecksum(pod) && !r.hasRestartAnnotation(o, pod) {
			continue
		}
		var digests []string
		for _, reference := range pod.References() {
			if used := patched[r.inNamespace(object.ID{Kind: reference.Kind, Namespace: o.Namespace(), Name: reference.Name})]; used != nil {
				digests = append(digests, r.digester.Digest(fmt.Sprintf("%s %q", used, dataNotGenerated(used)), used.IsSecret()))
				r.notePatchedData(used)
			}
		}
		if digests == nil {
			continue
		}
		field := pod.Path.Child("metadata", "annotations", object.ChecksumAnnotation)
		if !o.HandWritten() {
			digests = append(digests, o.Text(field...)) // that of an earlier Mutate config
		}
		slices.Sort(digests)
		r.change("checksum", at, o.WithField(field, yamlnode.String(r.digester.Digest(strings.Join(slices.Compact(digests), " "), false))))
	}
	slices.SortFunc(r.history.Next.PatchedData, record.ObjectRef.Compare)
	r.history.Next.PatchedData = slices.Compact(r.history.Next.PatchedData)
}

func (r *run) notePatchedData(o *object.Object) {
	if o.HandWritten() {
		r.history.Next.PatchedData = append(r.history.Next.PatchedData, record.RefTo(o))
	}
}

func (r *run) inNamespace(id object.ID) object.ID {
	return object.Scopes{}.Effective(id, r.release.Namespace)
}

// hasChecksum reports whether the chart restarts the pods when their config changes.
func hasChecksum(pod workload.Pod) bool {
	const sha256Digits = 64
	for key, value := range yamlnode.Fields(yamlnode.Get(pod.Node, "metadata", "annotations")) {
		if strings.Contains(strings.ToLower(key), "checksum") || len(value.Value) == sha256Digits && strings.Trim(value.Value, "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}

// hasRestartAnnotation reports whether the chart gives the pods a random annotation, which under Helm restarts them at each upgrade.
func (r *run) hasRestartAnnotation(o *object.Object, pod workload.Pod) bool {
	_, entry := r.records.Of(o)
	prefix := pod.Path.Child("metadata", "annotations").Pointer() + "/"
	return entry != nil && entry.Generated != nil &&
		slices.ContainsFunc(entry.Generated.Fields, func(field record.Field) bool { return strings.HasPrefix(string(field), prefix) })
}

// dataNotGenerated leaves out the keys that will be encrypted and whose text may be a throwaway. No patch can change those.
func dataNotGenerated(o *object.Object) map[string]string {
	data := o.Data()
	generated, _ := o.GeneratedKeys() // encrypt-secrets reports a damaged note
	for key := range generated {
		delete(data, key)
	}
	// A patch may have copied one into another key.
	const distinctive = 8
	for _, key := range slices.Sorted(maps.Keys(generated)) {
		rendered := string(generated[key].Rendered)
		for other, text := range data {
			if rendered != "" && (text == rendered || len(rendered) >= distinctive) {
				data[other] = strings.ReplaceAll(text, rendered, "\x00"+key)
			}
		}
	}
	return data
}
