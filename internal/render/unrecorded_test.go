package render_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// forgetContents makes the record like those of the first release, which only list the generated fields.
func (p *pkg) forgetContents() {
	p.edit("RenderRecord", "shop", nil, "spec", "draws")
	for i, entry := range yamlnode.Items(fntest.Find(p.t, p.items, "RenderRecord", "shop").Get("spec", "objects")) {
		if yamlnode.Get(entry, "generated") != nil {
			p.edit("RenderRecord", "shop", yamlnode.Delete(yamlnode.Get(entry, "generated"), "contents"), "spec", "objects", strconv.Itoa(i), "generated")
		}
	}
}

func TestWithoutARecordWhatCannotBeMadeAgainStays(t *testing.T) {
	for _, value := range []string{"randAlpha 16 | sha256sum", "now | date `15:04:05.000000000`"} {
		p := newPkg(t, configFile("id = {{ "+value+" }}"))
		p.render("")
		first := p.secret("s", "config")
		p.remove("RenderRecord")
		p.render("")
		equal(t, p.secret("s", "config"), first)
	}
}

func TestWithoutARecordAValueIsNeverGuessed(t *testing.T) {
	const isNeeded = "Secret s (stringData.config) has to be made from it again"
	for _, c := range []struct{ before, after, cause string }{
		{"a = {{ randAlpha 16 }}\nold", "b = {{ randAlpha 16 }}\nnew", isNeeded},
		{"[a]\nk = fixed\n[b]\nk = {{ randAlpha 16 }}", "[c]\nk = fixed\n[b]\nk = {{ randAlpha 16 }}", isNeeded},
		{"old\nk = {{ randAlpha 16 | sha256sum }}", "new\nk = {{ randAlpha 16 | sha256sum }}", "what it is made of has changed, and the random part of it cannot be read back"},
	} {
		p := newPkg(t, configFile(c.before))
		p.render("")
		p.remove("RenderRecord")
		p.write(configFile(c.after))
		equal(t, p.try("", finding.Error), cannotBeKept("s", "stringData.config", c.cause))
	}
}

func TestWithoutARecordTwoNumbersInARowAreNotSplitByGuess(t *testing.T) {
	const numbers = "{{ $a := randInt 5 50000 }}{{ $b := randInt 60000 90000 }}\n"
	p := newPkg(t, files{"a": numbers + secretWith("s", `k: "{{ $a }}{{ $b }}"`)})
	p.render("")
	p.remove("RenderRecord")
	p.write(files{"a": numbers + secretWith("s", `k: "{{ $a }}{{ $b }}"`) + configMapWith("c", `k: "{{ $a }}"`)})
	equal(t, p.try("", finding.Error), cannotBeKept("s", "stringData.k", "ConfigMap c (data.k) has to be made from it again"))
}

func TestWithoutARecordAPasswordEndsWithItsLine(t *testing.T) {
	p := newPkg(t, configFile("k = {{ randAlpha 16 }}{{ if .Values.debug }}\ndebug = on{{ end }}"))
	p.render("values: {debug: true}")
	line, _, _ := strings.Cut(p.secret("s", "config"), "\n")
	p.remove("RenderRecord")
	p.render("")
	equal(t, p.secret("s", "config"), line)
}

func TestWithoutARecordSecretsThatDisagreeAreRefused(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("a", "k: {{ $password }}") + secretWith("b", "k: {{ $password }}")})
	p.render("")
	p.remove("RenderRecord")
	p.edit("Secret", "b", yamlnode.String("edited"), "stringData", "k")
	equal(t, p.try("", finding.Error), cannotBeKept("b", "stringData.k", "the chart gives it the value of another field, which is stored with a different one"))
}

func TestWithoutARecordAKeyThatIsOnlyLookedUpStays(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", lookedUpOr("s", "k", ".Values.v"))})
	p.render("values: {v: one}")
	p.remove("RenderRecord")
	p.render("values: {v: two}")
	equal(t, p.secret("s", "k"), "one")
}

func TestUnderAnOldRecordADeletedFileRenewsEveryCopy(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", "k: {{ $password }}") + configMapWith("c", "k: {{ $password }}")})
	p.render("")
	old := p.secret("s", "k")
	p.forgetContents()
	p.deleteFileOf("s")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret s is gone: Secret s (stringData.k), ConfigMap c (data.k)")
	differ(t, p.secret("s", "k"), old)
}

func TestUnderAnOldRecordPodsRestartOnlyForAnotherChart(t *testing.T) {
	p := newPkg(t, restartingPods("randAlphaNum 12 | print `x`"))
	p.render("")
	first := p.restartAnnotation()
	p.forgetContents()
	p.render("")
	equal(t, p.restartAnnotation(), first)
	p.forgetContents()
	p.write(files{"Chart.yaml": "{apiVersion: v2, name: demo, version: 1.0.1}"})
	p.render("")
	differ(t, p.restartAnnotation(), first)
}
