package validate

import (
	"k8s.io/apimachinery/pkg/api/validate/content"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// checkMetadata finds the names, labels and annotations that the API server would refuse.
func checkMetadata(ix *index) []violation {
	var violations []violation
	labels := newLabelChecker()
	for _, s := range ix.subjects {
		violations = append(violations, labels.check(s)...)
		violations = append(violations, serverViolations(s, isAboutMetadata)...)
	}
	return violations
}

// labelChecker checks labels, annotations and selectors. Unlike the server, it
// names the key at fault, and it reads the templates of Jobs and claims, which
// are refused only when a controller creates an object from them.
type labelChecker struct {
	keyFault     map[string]func(key string) string
	isLabelValue func(value string) bool
	violations   []violation
}

func newLabelChecker() *labelChecker {
	return &labelChecker{
		keyFault: map[string]func(string) string{
			labelsField:      remember(func(key string) string { return keyFault(labelsField, key) }),
			annotationsField: remember(func(key string) string { return keyFault(annotationsField, key) }),
		},
		isLabelValue: remember(func(value string) bool { return len(content.IsLabelValue(value)) == 0 }),
	}
}

func (m *labelChecker) check(s *subject) []violation {
	m.violations = nil
	m.checkMetadataOf(s, s.top())
	// The server does not read a custom kind's pod template as one.
	if s.pod.Node != nil && !workload.IsBuiltIn(s.id) && s.id.Group != "" {
		return m.violations
	}
	if len(s.pod.Path) > 0 {
		m.checkMetadataOf(s, s.pod.Field)
	}
	if s.pod.Node != nil {
		m.checkMap(s, s.pod.Child("spec", "nodeSelector"), labelsField)
	}
	if s.Is("batch", "CronJob") {
		m.checkMetadataOf(s, s.top().Child("spec", "jobTemplate"))
	}
	if s.Is("apps", "StatefulSet") {
		for _, claim := range s.top().Items("spec", "volumeClaimTemplates") {
			m.checkMetadataOf(s, claim)
		}
	}
	for _, selector := range s.selectors {
		m.checkSelector(s, selector)
	}
	return m.violations
}

func (m *labelChecker) add(v violation) {
	v.blame = v.subject.writtenBy(v.field)
	m.violations = append(m.violations, v)
}

// checkMetadataOf checks the labels and annotations of an object or a template.
func (m *labelChecker) checkMetadataOf(s *subject, owner workload.Field) {
	m.checkMap(s, owner.Child("metadata", labelsField), labelsField)
	annotations := owner.Child("metadata", annotationsField)
	m.checkMap(s, annotations, annotationsField)
	size := 0
	for key, value := range yamlnode.Fields(annotations.Node) {
		if !object.IsHostAnnotation(key) {
			size += len(key) + len(yamlnode.Text(value))
		}
	}
	if size > apivalidation.TotalAnnotationSizeLimitB {
		m.add(s.violates(annotations.Path, "holds %d bytes, and the limit is %d; move the large values to a ConfigMap", size, apivalidation.TotalAnnotationSizeLimitB))
	}
}

// checkMap checks a map of labels or of annotations. The API server reads a null value as "".
func (m *labelChecker) checkMap(s *subject, entries workload.Field, field string) {
	if !yamlnode.IsNull(entries.Node) && !yamlnode.IsMap(entries.Node) {
		m.add(s.violates(entries.Path, "is %s; write a map of strings", yamlnode.Describe(entries.Node)))
	}
	for key, node := range yamlnode.Fields(entries.Node) {
		if field == annotationsField && object.IsHostAnnotation(key) {
			continue
		}
		if fault := m.keyFault[field](key); fault != "" {
			m.add(s.violates(entries.Path.Child(key), "has an invalid key; %s", fault))
		}
		switch value, isString := yamlnode.AsString(node); {
		case !isString && !yamlnode.IsNull(node):
			m.add(notAString(s, workload.Field{Path: entries.Path.Child(key), Node: node}))
		case field == labelsField && !m.isLabelValue(value):
			m.add(s.violates(entries.Path.Child(key),
				`is %q; write at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end`, value).values(value, ""))
		}
	}
}

func (m *labelChecker) checkSelector(s *subject, selector workload.SelectorField) {
	if s.id.Group != "" && len(selector.LabelsPath) == len(selector.Path) {
		m.add(s.violates(selector.Path, "has labels directly beneath it; put them under matchLabels"))
		return
	}
	m.checkMap(s, s.top().Child(selector.LabelsPath...), labelsField)
	expressions := s.top().Child(selector.Path...).Items("matchExpressions")
	for i, requirement := range selector.MatchExpressions {
		if _, err := compile(workload.Selector{MatchExpressions: []workload.Requirement{requirement}}); err != nil {
			m.add(s.violates(expressions[i].Path, "is not a valid requirement (%s); write a label's key, and In or NotIn with label values, or Exists or DoesNotExist with none", requirement))
		}
		for _, value := range expressions[i].Items("values") {
			if _, isString := yamlnode.AsString(value.Node); !isString && !yamlnode.IsNull(value.Node) {
				m.add(notAString(s, value))
			}
		}
	}
}

func notAString(s *subject, value workload.Field) violation {
	if !yamlnode.IsScalar(value.Node) {
		return s.violates(value.Path, "is %s; write a string", yamlnode.Describe(value.Node))
	}
	text := value.Node.Value
	return s.violates(value.Path, "is %s; write it in quotes: %q", yamlnode.Describe(value.Node), text).values(text, `"`+text+`"`)
}
