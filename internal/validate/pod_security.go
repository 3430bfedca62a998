package validate

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// parsePodSecurity reads LEVEL or LEVEL:VERSION.
func parsePodSecurity(text string) (api.LevelVersion, error) {
	name, version, versioned := strings.Cut(text, ":")
	if !versioned {
		version = api.VersionLatest
	}
	level, levelErr := api.ParseLevel(name)
	parsed, versionErr := api.ParseVersion(version)
	return api.LevelVersion{Level: level, Version: parsed}, errors.Join(levelErr, versionErr)
}

// checkPodSecurity finds the pods that Pod Security Admission would refuse.
func checkPodSecurity(ix *index) []violation {
	if ix.spec.PodSecurity == "" {
		return nil
	}
	level, _ := parsePodSecurity(ix.spec.PodSecurity) // checkConfig has passed it
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		panic(err) // the library refuses its own checks
	}
	return slices.Concat(parallel.Map(ix.subjects, func(s *subject) []violation {
		if s.pod.Node == nil {
			return nil
		}
		at := s.pod.Path.Child("spec")
		pod, err := decodePod(s.pod.Node)
		if err != nil {
			return []violation{s.violates(at, "cannot be judged, since it is not a valid pod (%s); correct that field", strings.TrimPrefix(err.Error(), "json: "))}
		}
		result := policy.AggregateCheckResults(evaluator.EvaluatePod(level, &pod.ObjectMeta, &pod.Spec))
		if result.Allowed {
			return nil
		}
		advice := "change those settings"
		if level.Level == api.LevelRestricted {
			advice += "; a mutation with harden: true fills in those that are unset"
		}
		return []violation{s.violates(at, "breaks %s: %s; %s", level.String(), result.ForbiddenDetail(), advice)}
	})...)
}

// decodePod reads a pod as admission sees it: keys by their exact case, and with the defaults that the checks depend on.
func decodePod(node *yamlnode.Node) (*corev1.PodTemplateSpec, error) {
	var pod corev1.PodTemplateSpec
	// Faults in the labels are for checkMetadata, and no check reads them.
	if err := kubejson.Unmarshal(yamlnode.JSON(yamlnode.Delete(node, "metadata", labelsField)), &pod); err != nil {
		return nil, err
	}
	for i := range pod.Spec.Volumes {
		if source := &pod.Spec.Volumes[i].VolumeSource; *source == (corev1.VolumeSource{}) {
			source.EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	return &pod, nil
}
