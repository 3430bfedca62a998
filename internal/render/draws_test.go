package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

const waysOut = "set the value in the chart's values, or use the chart's existing-secret option"

func (p *pkg) secret(name, key string) string {
	p.t.Helper()
	return fntest.Find(p.t, p.items, "Secret", name).Data()[key]
}

func (p *pkg) deleteFileOf(name string) {
	p.items = slices.DeleteFunc(p.items, func(o *object.Object) bool { return o.Name() == name })
}

func TestAValueOutlastsTheTextAroundIt(t *testing.T) {
	for _, draw := range []string{
		"randAlphaNum 16", "randAlpha 1", "randNumeric 1", "randInt 0 2", "randInt 5 50000", "uuidv4", "randBytes 5", "randAlphaNum 9 | upper", "randAlphaNum 3 | b64enc",
		"randAscii 60 | quote", "randAscii 60 | toJson", "randAscii 60 | urlquery", `shuffle "abcdefghijkl"`, `encryptAES "k" "t"`,
		`genPrivateKey "ecdsa" | toJson`, `genPrivateKey "ecdsa" | nindent 2`, `genPrivateKey "ecdsa" | b64enc`, `genPrivateKey "ecdsa"`,
	} {
		t.Run(draw, func(t *testing.T) {
			p := newPkg(t, files{"a": manifest("Secret", "s", `data: {config: {{ print .Values.before "\na = " (`+draw+`) "\nb = " (`+draw+`) "\n" | b64enc }} }`)})
			p.render("values: {before: short}")
			want := strings.Replace(p.secret("s", "config"), "short", "much longer", 1)
			p.render("values: {before: much longer}")
			equal(t, p.secret("s", "config"), want)
			p.remove("RenderRecord")
			p.render("values: {before: much longer}")
			equal(t, p.secret("s", "config"), want)
			p.rerender("values: {before: much longer}")
		})
	}
}

func TestValuesInAConfigFileFollowTheirLines(t *testing.T) {
	p := newPkg(t, files{"a": manifest("Secret", "s", `stringData:
  config: |
    {{- range .Values.users }}
    {{ . }} = {{ randAlphaNum 12 }}
    {{- end }}`)})
	p.render("values: {users: [a, b]}")
	lines := strings.SplitAfter(p.secret("s", "config"), "\n")
	p.render("values: {users: [c, b, a]}")
	if got := p.secret("s", "config"); !strings.HasSuffix(got, lines[1]+lines[0]) {
		t.Errorf("%q became %q", lines, got)
	}
}

func TestAValueThatCannotBeReadBackIsKeptUntilItIsNeeded(t *testing.T) {
	chart := files{"a": "{{ $id := randAlphaNum 20 | sha256sum }}\n" + manifest("Secret", "a", `stringData: {id: "{{ .Values.prefix }}{{ $id }}" }`) +
		manifest("Secret", "b", `stringData: {id: "{{ $id }}" }`) + manifest("Secret", "other", `stringData: {id: "{{ randAlphaNum 20 | sha256sum }}" }`) +
		"{{ if .Values.more }}" + manifest("Secret", "c", `stringData: {id: "{{ $id }}" }`) + "{{ end }}"}
	p := newPkg(t, chart)
	p.render("")
	p.rerender("")
	equal(t, p.try("values: {prefix: x}", finding.Error), "Secret a: the generated stringData.id cannot be kept: what it is made of has changed, "+
		"and the random part of it cannot be read back; "+waysOut+"; or delete rendered/shop/secret_a.yaml to accept a new one")
	if said := p.try("values: {more: true}", finding.Error); !strings.Contains(said, "Secret b: the generated stringData.id cannot be kept: it does not give back the value that Secret c") {
		t.Errorf("a new copy said %q", said)
	}

	id, other := p.secret("a", "id"), p.secret("other", "id")
	p.deleteFileOf("a")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret a is gone: Secret a (stringData.id), Secret b (stringData.id)")
	equal(t, p.secret("b", "id")+p.secret("other", "id"), p.secret("a", "id")+other)
	if p.secret("a", "id") == id {
		t.Error("the value was kept")
	}
}

func TestTwoValuesThatBecomeOneAreRefused(t *testing.T) {
	for _, draw := range []string{"randAlphaNum 20", "randAlphaNum 20 | sha256sum"} {
		p := newPkg(t, files{"a": "{{ $a := " + draw + " }}{{ $b := " + draw + " }}\n" +
			manifest("Secret", "a", "stringData: {k: {{ quote $a }} }") + manifest("Secret", "b", "stringData: {k: {{ ternary $a $b (eq .Values.same true) | quote }} }")})
		p.render("values: {same: false}")
		if said := p.try("values: {same: true}", finding.Error); !strings.Contains(said, "Secret b: the generated stringData.k cannot be kept: the chart now gives it the value of another field") {
			t.Errorf("%s: said %q", draw, said)
		}
	}
}

func TestSeveralSecretsThatAreRenamedAtOnceAreRefused(t *testing.T) {
	p := newPkg(t, files{"a": "{{ range .Values.names }}\n" + manifest("Secret", "{{ . }}", "stringData: {k: {{ randAlpha 9 }} }") + "{{ end }}"})
	p.render("values: {names: [a, b]}")
	said := p.try("values: {names: [c, d]}", finding.Error)
	equal(t, strings.Split(said, "\n")[0], "Secret a: the chart no longer generates stringData.k and now generates stringData.k of Secret c, which may be the same value under another name; "+
		"to keep it, supply it in a local-config Secret named c; to accept a new one, delete rendered/shop/secret_a.yaml")
	p.deleteFileOf("a")
	p.deleteFileOf("b")
	p.render("values: {names: [c, d]}")
}

func TestACertificateIsRenewedWithItsCAOnlyIfThatKeyWasDiscarded(t *testing.T) {
	chart := `{{ $ca := genCAWithKey "ca" 99 (genPrivateKey "ecdsa") }}` + "\n" +
		manifest("Secret", "ca", "stringData: {crt: {{ quote $ca.Cert }}, key: {{ ternary $ca.Key `none` .Values.storeKey | quote }} }") +
		`{{ range $name, $host := .Values.hosts }}{{ $cert := genSignedCertWithKey $host nil nil 99 $ca (genPrivateKey "ecdsa") }}` + "\n" +
		manifest("Secret", "{{ $name }}", "stringData: {crt: {{ quote $cert.Cert }}, key: {{ quote $cert.Key }} }") + "{{ end }}"
	for storeKey, renewed := range map[bool]string{true: "Secret a (stringData.crt)", false: "Secret ca (stringData.crt), Secret a (stringData.crt), Secret b (stringData.crt)"} {
		p := newPkg(t, files{"a": chart})
		p.render(fmt.Sprintf("values: {storeKey: %t, hosts: {a: one, b: two}}", storeKey))
		spec := fmt.Sprintf("values: {storeKey: %t, hosts: {a: three, b: two}}", storeKey)
		equal(t, p.try(spec, finding.Warning), "generated values were renewed, because the arguments of the certificate in Secret a (stringData.crt) changed: "+renewed)
		p.rerender(spec)
	}
}

func TestAHashFollowsItsPassword(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $password := randAlphaNum 12 }}\n" + manifest("Secret", "plain", "stringData: {k: {{ quote $password }} }") +
		manifest("Secret", "hashed", "stringData: {k: {{ htpasswd .Values.user $password }} }")})
	p.render("values: {user: a}")
	hash := strings.TrimPrefix(p.secret("hashed", "k"), "a")
	p.render("values: {user: b}")
	equal(t, p.secret("hashed", "k"), "b"+hash)
	p.deleteFileOf("plain")
	equal(t, p.try("values: {user: b}", finding.Warning), "generated values were renewed, because the file of Secret plain is gone: Secret plain (stringData.k), Secret hashed (stringData.k)")
	p.rerender("values: {user: b}")
}

func TestACopyByLookupAgreesFromTheFirstRender(t *testing.T) {
	p := newPkg(t, files{"a": manifest("Secret", "a", "stringData: {k: {{ randAlpha 12 }} }") +
		manifest("Secret", "copy", `data: {k: {{ dig "data" "k" "" (lookup "v1" "Secret" "default" "a") | quote }} }`)})
	for _, spec := range []string{"", "labels: {a: b}"} {
		p.try(spec, finding.Warning)
		equal(t, p.secret("copy", "k"), p.secret("a", "k"))
		p.rerender(spec)
		p.deleteFileOf("a")
	}
}

func TestAValueThatIsLookedUpInOnePlaceOnlyAgreesFromTheFirstRender(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", lookedUpOr("s", "k", "$password")) + configMapWith("c", `url: "{{ .Values.user }}:{{ $password }}"`)})
	for _, user := range []string{"a", "b"} {
		p.render("values: {user: " + user + "}")
		equal(t, p.get("ConfigMap", "c", "data", "url"), user+":"+p.secret("s", "k"))
		p.rerender("values: {user: " + user + "}")
	}
}

func TestAPasswordThatLeavesTheValuesStays(t *testing.T) {
	p := newPkg(t, files{"a": manifest("Secret", "s", "stringData: {k: {{ .Values.password | default (randAlpha 12) }} }")})
	p.render("values: {password: chosen}")
	p.render("")
	equal(t, p.secret("s", "k"), "chosen")
	p.rerender("")
}

func TestAFieldThatOnlySomeValuesChangeIsFound(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $zone := randAlpha 2 }}\n" + manifest("Secret", "s", "stringData: {zone: {{ quote $zone }} }") +
		manifest("ConfigMap", "c", `data: {near: "{{ eq $zone "eu" }}" }`)})
	p.add("live.yaml", manifest("Secret", `s, annotations: {config.kubernetes.io/local-config: "true"}`, "stringData: {zone: eu}"))
	p.render("")
	p.items = p.items[1:]
	p.rerender("")
	equal(t, p.get("ConfigMap", "c", "data", "near"), "true")
}

func TestANewFieldNeverGetsAStandIn(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $token := randAlpha 12 }}\n" + manifest("Secret", "s", "stringData: {k: {{ $token }} }") +
		manifest("ConfigMap", "c", `data: {k: {{ ternary $token "none" .Values.copy }} }`)})
	p.render("values: {copy: false}")
	p.render("values: {copy: true}")
	equal(t, p.get("ConfigMap", "c", "data", "k"), p.secret("s", "k"))
	equal(t, fmt.Sprint(record.PrivateFields(fntest.Find(t, p.items, "ConfigMap", "c"))), "map[data.k:a generated password or key]")
}

func TestAChartThatRefusesASecretWithoutAllItsKeysCanGainOne(t *testing.T) {
	p := newPkg(t, files{"a": `{{ $found := (lookup "v1" "Secret" "default" "s").data }}` + "\n" + manifest("Secret", "s", `data:
  {{- range .Values.keys }}
  {{- if and $found (not (hasKey $found .)) }}{{ fail "a key is missing" }}{{ end }}
  {{ . }}: {{ dig . (randAlpha 12 | b64enc) ($found | default dict) }}
  {{- end }}`)})
	p.render("values: {keys: [a]}")
	first := p.secret("s", "a")
	p.render("values: {keys: [b, a]}")
	equal(t, fmt.Sprint(p.secret("s", "a"), " ", len(p.secret("s", "b"))), first+" 12")
	p.rerender("values: {keys: [b, a]}")
}

func TestAGeneratedValueThatTheValuesReplaceOrTurnOffIsNamed(t *testing.T) {
	const warning = "Secret s: the chart no longer generates stringData.k, so the stored value is replaced or removed; " +
		"if it is still in use, take it from rendered/shop/secret_s.yaml as it was before this render"
	for values, want := range map[string]string{"{password: chosen}": warning, "{existing: true}": warning, "{password: SAME}": ""} {
		p := newPkg(t, files{"a": "{{ if not .Values.existing }}\n" + manifest("Secret", "s", "stringData: {k: {{ or .Values.password (randAlpha 12) }} }") + "{{ end }}"})
		p.render("")
		spec := "values: " + strings.Replace(values, "SAME", p.secret("s", "k"), 1)
		equal(t, p.try(spec, finding.Warning), want)
		p.rerender(spec)
	}
}

func TestAPasswordThatMovesIntoASecretIsNotReplacedSilently(t *testing.T) {
	p := newPkg(t, files{"a": manifest("ConfigMap", "c", "data: {password: {{ randAlpha 20 }} }")})
	p.render("")
	password := p.get("ConfigMap", "c", "data", "password")
	p.write(files{"a": manifest("ConfigMap", "c", "data: {}"), "b": manifest("Secret", "s", "stringData: {k: {{ randAlpha 20 }} }")})
	equal(t, p.try("", finding.Error), "ConfigMap c: the chart no longer generates data.password and now generates stringData.k of Secret s, which may be the same value under another name; "+
		"to keep it, supply it in a local-config Secret named s; to accept a new one, delete rendered/shop/configmap_c.yaml")
	p.add("live.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {config.kubernetes.io/local-config: 'true'}}, stringData: {k: "+password+"}}")
	p.render("")
	p.items = slices.DeleteFunc(p.items, func(o *object.Object) bool { return o.File().Path == "live.yaml" })
	equal(t, p.secret("s", "k"), password)
}
