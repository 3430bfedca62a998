package render_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

func TestACopyFollowsItsNewSpellingAndItsNewSource(t *testing.T) {
	chart := func(copied string) files {
		return files{"a": "{{ $a := randAlpha 16 }}{{ $b := randAlpha 16 }}\n" + secretWith("s", "a: {{ $a }}, b: {{ $b }}, lower: {{ lower $a }}") + configMapWith("c", "k: {{ "+copied+" }}")}
	}
	p := newPkg(t, chart("$a"))
	p.render("")
	a, b := p.secret("s", "a"), p.secret("s", "b")
	for _, c := range []struct{ copied, want string }{
		{"upper $a", strings.ToUpper(a)}, {"$a", a}, {"b64enc $a", base64.StdEncoding.EncodeToString([]byte(a))}, {"$a", a}, {"$b", b},
	} {
		p.write(chart(c.copied))
		p.render("")
		equal(t, p.get("ConfigMap", "c", "data", "k"), c.want)
	}
}

func TestValuesInOneTextThatCannotBeToldApartAreRefused(t *testing.T) {
	p := newPkg(t, configFile("a={{ randAlpha 16 }} b={{ randAlpha 16 }}"))
	p.render("")
	p.write(configFile("c={{ randAlpha 16 }} d={{ randAlpha 16 }} e={{ randAlpha 16 }}"))
	equal(t, p.try("", finding.Error), cannotBeKept("s", "stringData.config", "the chart has changed the number of generated values in it, and which is which cannot be told"))
}

func TestOneValueThatBecomesTwoStaysInBoth(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", `a: {{ $password }}, b: "x:{{ $password }}"`)})
	p.render("")
	password := p.secret("s", "a")
	p.write(files{"a": secretWith("s", `a: {{ randAlpha 16 }}, b: "y:{{ randAlpha 16 }}"`)})
	p.render("")
	equal(t, p.secret("s", "a")+" "+p.secret("s", "b"), password+" y:"+password)
}

func TestOfTwoValuesThatBecomeOneTheStoredOneStays(t *testing.T) {
	p := newPkg(t, files{"a": configMapWith("a", "k: {{ randAlpha 16 }}") + configMapWith("b", "k: {{ randAlpha 16 }}")})
	p.render("")
	password := p.get("ConfigMap", "b", "data", "k")
	p.deleteFileOf("a")
	p.write(files{"a": newPassword + configMapWith("a", "k: {{ $password }}") + configMapWith("b", "k: {{ $password }}")})
	p.render("")
	equal(t, p.get("ConfigMap", "a", "data", "k")+" "+p.get("ConfigMap", "b", "data", "k"), password+" "+password)
}

func TestAValueFollowsARenamedKeyAndARenamedSecret(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("{{ .Values.name }}", "{{ .Values.key }}: {{ randAlpha 16 }}")})
	p.render("values: {name: a, key: old}")
	password := p.secret("a", "old")
	p.render("values: {name: a, key: new}")
	equal(t, p.try("values: {name: b, key: new}", finding.Warning), "Secret b takes over generated values of Secret a; if it should have its own, delete its file and render again")
	equal(t, p.secret("b", "new"), password)
}

func TestAPlaceholderIsNotTakenForAGeneratedValue(t *testing.T) {
	for generated, want := range map[string]string{
		`{{ genPrivateKey "ecdsa" | quote }}`:              "-----BEGIN ",
		`"mode = on\nid = {{ randAlpha 16 | sha256sum }}"`: "mode = on\nid = ",
	} {
		p := newPkg(t, files{"a": secretWith("s", "k: none")})
		p.render("")
		p.write(files{"a": secretWith("s", "k: "+generated)})
		p.render("")
		if got := p.secret("s", "k"); !strings.HasPrefix(got, want) {
			t.Errorf("%s gave %q", generated, got)
		}
	}
}

func TestAPasswordThatLeavesTheValuesStaysThoughItsFileChanges(t *testing.T) {
	p := newPkg(t, configFile("version = {{ .Values.version }}\nk = {{ .Values.password | default (randAlpha 16) }}\n"))
	p.render("values: {version: 1, password: chosen}")
	p.render("values: {version: 2}")
	equal(t, p.secret("s", "config"), "version = 2\nk = chosen\n")
}

func TestAValueThatLeavesAConfigFileIsNamed(t *testing.T) {
	const warning = "Secret s: the chart no longer generates a part of stringData.config, so the stored value is replaced or removed; " +
		"if it is still in use, take it from rendered/shop/secret_s.yaml as it was before this render"
	for second, want := range map[string]string{"b = chosen": warning, "": warning, "b = SAME": ""} {
		p := newPkg(t, configFile("a = {{ randAlpha 16 }}\nb = {{ randAlpha 16 }}"))
		p.render("")
		first, password, _ := strings.Cut(p.secret("s", "config"), "b = ")
		second = strings.Replace(second, "SAME", password, 1)
		p.write(configFile("a = {{ randAlpha 16 }}\n" + second))
		equal(t, p.try("", finding.Warning), want)
		equal(t, p.secret("s", "config"), first+second)
	}
}

func TestAValueThatTheChartNowMakesAnotherWayIsRefused(t *testing.T) {
	for _, c := range []struct{ before, after string }{
		{"{{ randAlpha 16 }}", "{{ randInt 0 1000000 }}"},
		{"{{ randAlpha 16 }}", "{{ genPrivateKey `ecdsa` | b64enc }}"},
		{"old = {{ randAlpha 16 | sha256sum }}", "new = {{ randAlpha 64 }}"},
	} {
		p := newPkg(t, configFile(c.before))
		p.render("")
		p.write(configFile(c.after))
		equal(t, p.try("", finding.Error), cannotBeKept("s", "stringData.config", "the chart now generates another kind of value in its place"))
		p.deleteFileOf("s")
		p.try("", finding.Warning)
		p.rerender("")
	}
}

func TestALookupFindsAnObjectInTheRenderThatAddsIt(t *testing.T) {
	p := newPkg(t, files{"a": configMapWith("copy", `k: {{ dig "data" "k" "none" (lookup "v1" "ConfigMap" "default" "c") }}`)})
	p.render("")
	p.write(files{"b": configMapWith("c", "k: found")})
	p.render("")
	equal(t, p.get("ConfigMap", "copy", "data", "k"), "found")
}

func TestAFieldThatOnlySomeValuesChangeOutlastsANewObject(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $zone := randAlpha 2 }}\n" + secretWith("s", "zone: {{ quote $zone }}") + configMapWith("c", `near: "{{ eq $zone "eu" }}"`)})
	p.supply("zone: eu")
	p.render("")
	p.deleteFile("live.yaml")
	p.write(files{"b": configMapWith("new", "")})
	p.render("")
	equal(t, p.get("ConfigMap", "c", "data", "near"), "true")
}

func TestAKeyThatOnlySomeValuesCallForIsNeverAStandIn(t *testing.T) {
	for _, spelling := range []string{"quote", "b64enc", "sha256sum | quote"} {
		p := newPkg(t, files{"a": "{{ $zone := randAlpha 2 }}{{ $key := " + newKey + " }}\n" + secretWith("s", "zone: {{ quote $zone }}") +
			secretWith("tls", `key: {{ ternary $key "none" (eq $zone "eu") | `+spelling+" }}")})
		p.supply("zone: eu")
		equal(t, p.try("", finding.Error), "Secret tls (stringData.key): the chart does not give it the same generated values when it is given real ones, so they cannot be kept; "+waysOut)
	}
}

func TestANewTemplateThatWaitsForADateIsNotPassedOver(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	p.render("")
	p.write(files{"b": "{{ if gt (now | unixEpoch | atoi) 1500000000 }}\n" + manifest("Pod", "p", "") + "{{ end }}"})
	equal(t, p.try("", finding.Error), "cannot tell which fields the chart generates, so they would change at each render: "+
		"demo/templates/b.yaml: whether it renders a Pod depends on chance or on the time; "+waysOut+", or accept that with allowUnstable: true")
}

func TestObjectsAndFailuresThatDependOnChanceAreRefused(t *testing.T) {
	for template, cause := range map[string]string{
		`{{ if gt (now | unixEpoch | atoi) 4000000000 }}{{ fail "expired" }}{{ end }}`: "execution error at (demo/templates/a.yaml:1:50): expired",
		"{{ $a := randInt 0 100 }}{{ $b := randInt 0 100 }}\n" + configMapWith("c", `a: "{{ $a }}", b: "{{ toString $b | sha256sum }}"`) +
			"{{ if eq (lt $a 50) (lt $b 50) }}\n" + manifest("Pod", "p", "") + "{{ end }}": "demo/templates/a.yaml: whether it renders a Pod depends on chance or on the time",
	} {
		p := newPkg(t, files{"a": template})
		equal(t, p.try("", finding.Error), "cannot tell which fields the chart generates, so they would change at each render: "+cause+"; "+waysOut+", or accept that with allowUnstable: true")
	}
}
