package render_test

import (
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

// restartingPods is a Deployment with one annotation, whose pods read the ConfigMap c and the Secret s.
func restartingPods(annotation string) files {
	return files{"a": newPassword + configMapWith("c", "v: x{{ .Values.v }}") + secretWith("s", "k: {{ $password }}") + `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    metadata: {annotations: {restart: {{ ` + annotation + ` | quote }} }}
    spec: {containers: [{name: web, envFrom: [{configMapRef: {name: c}}, {secretRef: {name: s}}]}]}`}
}

func (p *pkg) restartAnnotation() string {
	p.t.Helper()
	return p.get("Deployment", "web", "spec", "template", "metadata", "annotations", "restart")
}

func TestPodsRestartForNewConfigAndForARenewedSecret(t *testing.T) {
	for _, annotation := range []string{"randAlphaNum 12", "print .Values.v $password | sha256sum", "print .Values.v (randAlpha 16) | sha256sum"} {
		t.Run(annotation, func(t *testing.T) {
			p := newPkg(t, restartingPods(annotation))
			p.render("values: {v: 1}")
			old := p.restartAnnotation()
			p.render("values: {v: 2}")
			differ(t, p.restartAnnotation(), old)
			old = p.restartAnnotation()
			p.deleteFileOf("s")
			equal(t, p.try("values: {v: 2}", finding.Warning), "generated values were renewed, because the file of Secret s is gone: Secret s (stringData.k)")
			differ(t, p.restartAnnotation(), old)
		})
	}
}

func TestAChecksumOfValuesThatAreStoredNowhereChangesAlikeOnTwoMachines(t *testing.T) {
	p := newPkg(t, restartingPods("print .Values.v (randAlpha 16) | sha256sum"))
	p.render("values: {v: 1}")
	other := p.branch()
	p.render("values: {v: 2}")
	other.render("values: {v: 2}")
	equal(t, other.restartAnnotation(), p.restartAnnotation())
}
