package validate

import (
	"cmp"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// checkDanglingReference finds the references that led to an object in the chart's
// output, and no longer do since a later step deleted, renamed or moved one of the two.
func checkDanglingReference(ix *index) []violation {
	if len(ix.originals) == 0 {
		return nil
	}
	rendered, provided, kinds := renderedObjects(ix), providedSecrets(ix), renderedKinds(ix)
	var violations []violation
	for _, s := range ix.subjects {
		reported := map[object.ID]bool{}
		for _, ref := range ix.references(s, kinds) {
			if reported[ref.id] || ix.byID[ref.id] != nil {
				continue
			}
			candidates, update := ix.candidates(ref.id), ix.kustomizeUpdateOf(s, ref)
			exists := func(id object.ID) bool {
				return ix.byID[id] != nil || update != updatesNothing && ix.byFormerID[id] != nil ||
					provided[id] || provided[object.ID{Kind: id.Kind, Name: id.Name}]
			}
			if slices.ContainsFunc(candidates, exists) {
				continue
			}
			target := rendered.targetOf(s, ref, candidates)
			switch {
			case target == nil && leftItsTarget(s, ref):
				violations = append(violations, s.violates(ref.path,
					"names %s %s, which the chart expects in the namespace %s, but this object was moved from there; keep it in %[3]s",
					ref.id.Kind, ref.id.Name, s.original.id.Namespace).values(ref.id.Name, ""))
			case target != nil && isBroken(ref, target, update):
				violations = append(violations, dangling(s, ref, target))
			default:
				continue
			}
			reported[ref.id] = true
		}
	}
	return violations
}

// candidates returns the identities that a reference may mean: its own, or one in each namespace if it leaves that open.
func (ix *index) candidates(id object.ID) []object.ID {
	if id.Namespace != "" || !ix.scopes.Namespaced(id) {
		return []object.ID{id}
	}
	ids := make([]object.ID, len(ix.namespaces))
	for i, namespace := range ix.namespaces {
		ids[i] = ix.scopes.Effective(id, namespace)
	}
	return ids
}

// isBroken reports whether it is a fault that the target is not where the reference says.
func isBroken(ref reference, target *original, update kustomizeUpdate) bool {
	switch now := target.now; {
	case now == nil:
		return !ref.optional // doing without an optional object is what deleting it is for
	case slices.Contains(ref.listed, now.Name()) && isInReach(ref, now):
		return false
	default:
		willFollow := ref.hasNamespace && update == updatesNameAndNamespace && slices.Contains(now.FormerNames(), ref.id.Name)
		return !willFollow
	}
}

// isInReach reports whether another name is all that a reference needs in order to lead to an object.
func isInReach(ref reference, s *subject) bool {
	return ref.id.Namespace == "" || ref.id.Namespace == s.id.Namespace
}

// leftItsTarget reports whether an object has left a namespace that the chart chose for the sake of
// what the cluster has there, as a RoleBinding does that grants one of the Roles of kube-system.
func leftItsTarget(s *subject, ref reference) bool {
	if s.original == nil || ref.optional || ref.hasNamespace || ref.id.Namespace == "" {
		return false
	}
	was := s.original.id.Namespace
	isForeign := was != cmp.Or(s.record.Namespace, defaultNamespace) || was == "kube-system" && ref.id.Kind == "Role"
	return was != s.id.Namespace && isForeign
}

func dangling(s *subject, ref reference, target *original) violation {
	name, now := ref.text(ref.id.Name), target.now
	switch {
	case now == nil && ref.id.Kind == "Secret":
		return s.violates(ref.path, "names %s, which %s; keep it, or add an ExternalSecret, SealedSecret or Certificate that provides it",
			target.ID, target.fate()).values(name, "")
	case now == nil || now.id.Kind != ref.id.Kind:
		return s.violates(ref.path, "names %s, which %s; keep it, or remove the reference", target.ID, target.fate()).values(name, "")
	case isInReach(ref, now):
		proposed := ref.text(now.Name())
		return s.violates(ref.path, "names %s, which %s; write %q", target.ID, target.fate(), proposed).values(name, proposed).with(now)
	case ref.prefix != "":
		return s.violates(ref.path, "names %s, which %s; write its new namespace and name", ref.id, target.fate()).values(name, "").with(now)
	case ref.hasNamespace:
		return s.violates(ref.path, "names %s, which %s; write %q with the namespace %q",
			ref.id, target.fate(), now.Name(), now.id.Namespace).values(name, now.Name()).with(now)
	}
	referrer := "this object"
	if s.pod.Node != nil {
		referrer = "the pod"
	}
	return s.violates(ref.path, "names %s, which is in another namespace than %s; put both objects in one", now.describe(), referrer).
		values(name, "").with(now)
}

// chartObjects finds what the charts rendered by each name that a reference may know it by.
type chartObjects struct {
	// byRelease is by the identity that the chart gave.
	byRelease map[*record.Stored]map[object.ID]*original
	// byID also has the identities after Kustomize's prefix, suffix or namespace.
	byID map[object.ID]*original
}

func renderedObjects(ix *index) chartObjects {
	rendered := chartObjects{map[*record.Stored]map[object.ID]*original{}, map[object.ID]*original{}}
	for _, o := range ix.originals {
		if rendered.byRelease[o.record] == nil {
			rendered.byRelease[o.record] = map[object.ID]*original{}
		}
		rendered.byRelease[o.record][o.id] = o
		for _, id := range o.record.Identities(o.Entry) {
			rendered.byID[ix.effective(id, o.record)] = o
		}
	}
	return rendered
}

// targetOf returns the object that a reference led to in the chart's output, or nil.
func (c chartObjects) targetOf(s *subject, ref reference, candidates []object.ID) *original {
	var target *original
	if s.original != nil {
		asRendered := ref.id
		if !ref.hasNamespace && ref.id.Namespace != "" {
			asRendered.Namespace = s.original.id.Namespace
		}
		target = c.byRelease[s.record][asRendered]
	}
	for _, id := range candidates {
		target = cmp.Or(target, c.byID[id])
	}
	return target
}

// providedSecrets returns the Secrets that operators will make. Where the
// provider names no namespace, neither does the Secret: it may be applied in any.
func providedSecrets(ix *index) map[object.ID]bool {
	provided := map[object.ID]bool{}
	for _, s := range ix.subjects {
		var name string
		switch {
		case s.Is("external-secrets.io", "ExternalSecret"):
			name = cmp.Or(s.Text("spec", "target", "name"), s.Name())
		case s.stored.IsSealedSecret():
			name = s.Name()
		case s.Is("cert-manager.io", "Certificate"):
			name = s.Text("spec", "secretName")
		default:
			continue
		}
		provided[object.ID{Kind: "Secret", Namespace: s.Namespace(), Name: name}] = true
	}
	return provided
}
