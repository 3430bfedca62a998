package render

import (
	"cmp"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
	"github.com/lastmile-fn/lastmile/internal/render/source"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// assemble returns the package's items with the rendered objects and their record in their files.
func assemble(in fn.Input, c Config, items sortedItems, loaded source.Loaded, result generated.Result) ([]*object.Object, finding.List) {
	scopes := object.ScopesOf(slices.Concat(items.others, result.Objects))
	objects, findings := Decorate(result.Objects, c, scopes)
	namer := object.NewFileNamer(items.others)
	if object.WillEncrypt(in.Items) {
		addEarlierCiphertext(objects, items.earlier.Objects, result.Replaces)
	}
	if in.Storage.Stored() {
		findings.Add(items.checkRenamed(c.Name, objects, result)...)
		findings.Add(items.checkStorage(in, c, result)...)
	}
	for i, o := range objects {
		if in.Storage.Stored() {
			o = o.With(yamlnode.AsListEntry(o.Root())) // so that kpt and the command write the same bytes
		}
		objects[i] = namer.Place(o, c.Spec.OutputPath)
	}
	findings.Add(warnOfDuplicates(objects, scopes, cmp.Or(c.Spec.Namespace, defaultNamespace))...)
	findings.Add(warnOfNewSelectors(objects, items.earlier.Record)...)
	if len(result.MissingAPIs) > 0 {
		findings.Add(finding.Infof("the chart asked for APIs that it was not told of: %s; list those that your cluster serves under apiVersions", finding.Enumerate(result.MissingAPIs)))
	}
	stored, err := newRecord(c, loaded, objects, result, items.earlier.Record, items.handWritten).Object()
	if err != nil {
		return nil, append(findings, finding.Errorf("writing the RenderRecord: %v", err))
	}
	if in.Host == fn.Kustomize && c.Spec.Namespace != "" {
		// Kustomize refuses two items with one identity, and two bases may have one config name.
		stored = stored.WithField(yamlnode.Path{"metadata", "namespace"}, yamlnode.String(c.Spec.Namespace))
	}
	objects = append(objects, stored.WithFile(object.File{Path: items.recordPath}))
	return slices.Concat(items.others, objects), append(findings, items.checkFiles(in, c.Spec.OutputPath, objects)...)
}

// addEarlierCiphertext gives each Secret the encrypted object that it replaces, for encrypt-secrets to keep.
func addEarlierCiphertext(objects, earlier []*object.Object, replaces map[int]*object.Object) {
	byOrigin := make(map[string]*object.Object, len(earlier))
	for _, o := range earlier {
		byOrigin[o.Annotation(object.OriginAnnotation)] = o
	}
	for i, o := range objects {
		objects[i] = o.WithEarlierCiphertext(cmp.Or(replaces[i], byOrigin[o.Annotation(object.OriginAnnotation)]))
	}
}
