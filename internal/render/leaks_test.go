package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

func (p *pkg) assertMasked(value string) {
	p.t.Helper()
	equal(p.t, p.secrets.Masker()("it is "+value), "it is ***")
}

// digestKind returns the name of the function behind a digest in the record.
func (p *pkg) digestKind(path ...string) string {
	p.t.Helper()
	kind, _, _ := strings.Cut(p.get("RenderRecord", "shop", append([]string{"spec"}, path...)...), ":")
	return kind
}

func (p *pkg) contentDigestKind(name string) string {
	p.t.Helper()
	return p.digestKind("objects", "0", "generated", "contents", "/stringData/config", name)
}

func TestAStoredPasswordIsMaskedWithAndWithoutARecord(t *testing.T) {
	p := newPkg(t, files{"a": configMapWith("c", "k: {{ randAlpha 16 }}")})
	p.render("")
	password := p.get("ConfigMap", "c", "data", "k")
	p.render("")
	p.assertMasked(password)
	p.remove("RenderRecord")
	p.render("")
	p.assertMasked(password)
}

func TestASuppliedPasswordIsMaskedAsItIsBeforeEscaping(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", `url: "db://me:{{ randAlpha 16 | urlquery }}@db"`)})
	p.supply(`url: "db://me:live%2Fpassword@db"`)
	p.render("")
	p.assertMasked("live/password")
}

func TestWhatADecryptedSecretHeldIsMasked(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ .Values.password }}")})
	p.useKey(p.encrypt())
	p.render("values: {password: old-password}")
	p.render("values: {password: new-password}")
	p.assertMasked("old-password")
}

func TestOnlyAValueThatCannotBeGuessedGetsALightDigest(t *testing.T) {
	for text, want := range map[string]string{"{{ randAlpha 16 }}": "argon2id-light", "pin = {{ randNumeric 6 }}": "argon2id", "x{{ randNumeric 16 }}": "argon2id", "{{ randAlpha 9 }}": ""} {
		p := newPkg(t, configFile(text))
		p.render("")
		equal(t, text+": "+p.contentDigestKind("digest"), text+": "+want)
	}
}

func TestTheTextAroundAValueGetsASlowDigest(t *testing.T) {
	p := newPkg(t, configFile("admin = chosen-password\nk = {{ randAlpha 16 }}"))
	p.render("")
	equal(t, p.contentDigestKind("inputs")+" "+p.digestKind("inputs"), "argon2id argon2id")
}

func TestAPasswordThatAPersonChoseNeverGetsALightDigest(t *testing.T) {
	const chart = "{{ .Values.user }}:{{ .Values.password | default (randAlphaNum 10) }}"
	for name, choose := range map[string]func(*pkg){
		"supplied": func(p *pkg) {
			p.supply(`config: "a:Summer2024"`)
			p.render("values: {user: a}")
			p.deleteFile("live.yaml")
		},
		"from the values": func(p *pkg) {
			p.render("values: {user: a, password: Summer2024}")
			p.render("values: {user: a}")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPkg(t, configFile(chart))
			choose(p)
			equal(t, p.contentDigestKind("digest"), "argon2id")
			p.render("values: {user: b}")
			equal(t, p.secret("s", "config")+" "+p.contentDigestKind("digest"), "b:Summer2024 argon2id")
		})
	}
}

func TestAKeyOrALongRandomTextOutsideASecretIsNotedAsPrivate(t *testing.T) {
	p := newPkg(t, files{"a": configMapWith("c", "key: {{ quote "+newKey+" }}, long: {{ randAlpha 16 }}, suffix: {{ randAlpha 9 }}")})
	p.render("")
	equal(t, fmt.Sprint(record.PrivateFields(fntest.Find(t, p.items, "ConfigMap", "c"))), "map[data.key:a generated password or key data.long:a generated password or key]")
}

func TestEncryptionIsToldWhichKeysCannotBeGuessed(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", `long: {{ randAlpha 16 | quote }}, short: {{ randAlpha 8 | quote }}`)})
	p.encrypt()
	p.render("")
	keys := p.items[slices.IndexFunc(p.items, (*object.Object).IsEncrypted)].Digests().Keys
	if !strings.HasPrefix(keys["long"], "light:") || strings.HasPrefix(keys["short"], "light:") || keys["short"] == "" {
		t.Errorf("the digests are %v", keys)
	}
}
