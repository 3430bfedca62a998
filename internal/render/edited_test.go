package render_test

import (
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

func wasEdited(object, field, file string) string {
	return object + ": a later step or an edit changed the generated " + field + ", so the chart's value cannot be kept; " + waysOut + "; or delete rendered/shop/" + file + " to renew it"
}

func TestAnEditOfOneOfTwoSecretsIsNotUndone(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("a", "k: {{ $password }}") + secretWith("b", "k: {{ $password }}")})
	p.render("")
	p.edit("Secret", "b", yamlnode.String("edited"), "stringData", "k")
	equal(t, p.try("", finding.Error), wasEdited("Secret b", "stringData.k", "secret_b.yaml"))
}

func TestAnEditOfTheOnlyCopyOutsideASecretIsRefused(t *testing.T) {
	p := newPkg(t, files{"a": configMapWith("c", "k: {{ randAlpha 16 }}")})
	p.render("")
	p.edit("ConfigMap", "c", yamlnode.String("edited"), "data", "k")
	equal(t, p.try("", finding.Error), wasEdited("ConfigMap c", "data.k", "configmap_c.yaml"))
}

func TestAnEditedCopyOfASecretsValueIsSetBack(t *testing.T) {
	for _, withRecord := range []bool{true, false} {
		p := newPkg(t, files{"a": newPassword + configMapWith("c", "k: {{ $password }}") + secretWith("s", "k: {{ $password }}")})
		p.render("")
		password := p.secret("s", "k")
		p.edit("ConfigMap", "c", yamlnode.String("edited"), "data", "k")
		if !withRecord {
			p.remove("RenderRecord")
		}
		p.render("")
		equal(t, p.secret("s", "k")+" "+p.get("ConfigMap", "c", "data", "k"), password+" "+password)
	}
}

func TestAnEditOfAValueThatTheChartLooksUpIsRefused(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", lookedUpOr("s", "k", "(randAlpha 16)"))})
	p.render("")
	p.edit("Secret", "s", yamlnode.String("edited"), "stringData", "k")
	equal(t, p.try("", finding.Error), wasEdited("Secret s", "stringData.k", "secret_s.yaml"))
}

func TestACertificateFromAnotherBranchIsNoEdit(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", leafEntries)})
	p.render("")
	other := p.branch()
	other.deleteFileOf("s")
	other.try("", finding.Warning)
	p.deleteFileOf("s")
	p.items = append(p.items, fntest.Find(t, other.items, "Secret", "s"))
	p.render("")
	equal(t, p.secret("s", "crt")+p.secret("s", "key"), other.secret("s", "crt")+other.secret("s", "key"))
}

func TestADamagedRecordLosesNoPassword(t *testing.T) {
	for name, damage := range map[string]func(*pkg){
		"no draws": func(p *pkg) { p.edit("RenderRecord", "shop", nil, "spec", "draws") },
		"an offset beyond the text": func(p *pkg) {
			p.edit("RenderRecord", "shop", fntest.Node(t, "999"), "spec", "objects", "0", "generated", "contents", "/stringData/url", "spans", "0", "offset")
		},
	} {
		p := newPkg(t, files{"a": secretWith("s", `url: "user:{{ randAlpha 16 }}"`)})
		p.render("")
		url := p.secret("s", "url")
		damage(p)
		p.render("")
		equal(t, name+": "+p.secret("s", "url"), name+": "+url)
	}
}
