package render_test

import (
	"os"
	"strings"
	"testing"

	"filippo.io/age"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/sops"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const orSupplyTheKey = "; supply the key, or the live Secret as a local-config Secret, or delete rendered/shop/secret_s.yaml to accept new values"

// encrypt adds an EncryptSecrets step. SOPS finds no key until useKey is given the one that this returns.
func (p *pkg) encrypt() (key string) {
	p.t.Helper()
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		p.t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SOPS_") {
			p.t.Setenv(name, "")
			_ = os.Unsetenv(name) // Setenv has just taken the name
		}
	}
	p.t.Setenv("HOME", p.t.TempDir())
	p.t.Setenv("XDG_CONFIG_HOME", p.t.TempDir())
	p.encryption = "sops: {age: [" + identity.Recipient().String() + "]}"
	p.add("encrypt.yaml", "{apiVersion: lastmile.dev/v1alpha1, kind: EncryptSecrets, metadata: {name: shop}}")
	return identity.String()
}

func (p *pkg) useKey(key string) { p.t.Setenv("SOPS_AGE_KEY", key) }

// decrypted returns a value of a Secret, and leaves SOPS without a key.
func (p *pkg) decrypted(key, name, entry string) string {
	p.t.Helper()
	p.useKey(key)
	defer p.useKey("")
	plain, _, err := sops.DecryptObject(fntest.Find(p.t, p.items, "Secret", name))
	if err != nil {
		p.t.Fatal(err)
	}
	return plain.Data()[entry]
}

func TestAnEncryptedValueNeedsTheKeyOnlyForANewText(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", `url: "{{ .Values.user }}:{{ randAlpha 16 }}"`)})
	key := p.encrypt()
	p.render("values: {user: a}")
	url := p.decrypted(key, "s", "url")
	p.render("values: {user: a}")
	equal(t, p.decrypted(key, "s", "url"), url)
	equal(t, p.try("values: {user: b}", finding.Error), "Secret s: the generated stringData.url is encrypted, and Secret s (stringData.url) has to be made from it again"+orSupplyTheKey)
	p.useKey(key)
	p.render("values: {user: b}")
	equal(t, p.decrypted(key, "s", "url"), "b"+url[1:])
}

func TestACiphertextCannotMoveWithoutTheKey(t *testing.T) {
	for field, moved := range map[string]string{
		"Secret s (stringData.renamed)": secretWith("s", "renamed: {{ randAlpha 16 }}") + secretWith("other", "a: b"),
		"Secret other (stringData.k)":   secretWith("s", "a: b") + secretWith("other", "a: b, k: {{ randAlpha 16 }}"),
	} {
		p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}") + secretWith("other", "a: b")})
		p.encrypt()
		p.render("")
		p.write(files{"a": moved})
		equal(t, p.try("", finding.Error), "Secret s: the generated stringData.k is encrypted, and "+field+" has to be made from it again"+orSupplyTheKey)
	}
}

func TestEncryptionCannotEndWithoutTheKey(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	key := p.encrypt()
	p.render("")
	password := p.decrypted(key, "s", "k")
	p.encryption = ""
	p.remove("EncryptSecrets")
	equal(t, p.try("", finding.Error), "Secret s: the generated stringData.k is encrypted, and the package no longer has an EncryptSecrets config to keep it so"+orSupplyTheKey)
	p.useKey(key)
	p.render("")
	equal(t, p.secret("s", "k"), password)
}

func TestADamagedCiphertextIsRefused(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	p.useKey(p.encrypt())
	p.render("")
	p.edit("Secret", "s", yamlnode.String("added"), "stringData", "other")
	equal(t, p.try("", finding.Error), "Secret s: it was changed after SOPS encrypted it; restore it from version control, and edit it only with sops")
}

func TestAnEncryptedSecretWhoseKeysAreGeneratedNeedsTheKey(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k{{ randAlpha 9 }}: v")})
	p.encrypt()
	p.render("")
	equal(t, p.try("", finding.Error), "Secret s: the generated stringData is encrypted, and what it is made of has changed, and the random part of it cannot be read back"+orSupplyTheKey)
}

func TestAnEncryptedLocalConfigSecretNeedsItsKey(t *testing.T) {
	chart := files{"a": secretWith("s", "k: {{ randAlpha 16 }}")}
	live, p := newPkg(t, chart), newPkg(t, chart)
	key := live.encrypt()
	live.render("")
	password := live.decrypted(key, "s", "k")
	saved := fntest.Find(t, live.items, "Secret", "s").WithoutAnnotations(func(string) bool { return true }).WithAnnotation("config.kubernetes.io/local-config", "true")
	p.add("live.yaml", fntest.Text(t, saved))
	equal(t, p.try("", finding.Error), "Secret s supplies the values of a Secret of the chart, but SOPS cannot open it; supply its key")
	p.useKey(key)
	p.render("")
	p.deleteFile("live.yaml")
	equal(t, p.secret("s", "k"), password)
}

func TestAChecksumOfAnEncryptedValueIsTheSameWithAndWithoutTheKey(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $a := randAlpha 16 }}{{ $b := randAlpha 16 }}\n" + secretWith("s", "k: {{ $a }}") + secretWith("other", "k: {{ $b }}") +
		manifest("Pod", `p, annotations: {sum: "{{ print $a $b .Values.v | sha256sum }}" }`, "")})
	sum := func(p *pkg) string { return p.get("Pod", "p", "metadata", "annotations", "sum") }
	key := p.encrypt()
	p.render("values: {v: 1}")
	old, withKey := sum(p), p.branch()
	p.render("values: {v: 2}")
	differ(t, sum(p), old)
	withKey.useKey(key)
	withKey.render("values: {v: 2}")
	equal(t, sum(withKey), sum(p))

	p.useKey("")
	old = sum(p)
	p.deleteFileOf("other")
	equal(t, p.try("values: {v: 2}", finding.Warning), "generated values were renewed, because the file of Secret other is gone: Secret other (stringData.k)")
	differ(t, sum(p), old)
}

func TestANewCertificateNeedsTheKeyToItsEncryptedCA(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + configMapWith("ca", "crt: {{ quote $ca.Cert }}") + secretWith("s", "key: {{ quote $ca.Key }}") +
		"{{ if .Values.host }}\n" + secretWith("leaf", leafEntries) + "{{ end }}"})
	p.encrypt()
	p.render("values: {host: ''}")
	equal(t, p.try("values: {host: a}", finding.Error), "Secret s: the generated stringData.key is encrypted, and a new certificate must be made with it"+orSupplyTheKey)
}

func TestAllowUnstableDoesNotReplaceWhatIsEncrypted(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	p.encrypt()
	p.render("")
	p.write(files{"b": configMapWith("c", "") + "{{ if ge (now | unixEpoch | atoi) 1500000000 }}\n" + manifest("Pod", "a", "") + "{{ end }}"})
	equal(t, p.try("allowUnstable: true", finding.Error), "cannot tell which fields the chart generates, so they would change at each render: "+
		"demo/templates/b.yaml: whether it renders a Pod depends on chance or on the time; "+waysOut+"; allowUnstable accepts that only with the key to every encrypted Secret")
}

func TestAChartsOwnRefusalIsShownThoughItsSecretIsEncrypted(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}") + `{{ if and .Values.move (lookup "v1" "Secret" "default" "s") }}{{ fail "it is installed" }}{{ end }}`})
	p.encrypt()
	p.render("")
	equal(t, p.try("values: {move: true}", finding.Error), "execution error at (demo/templates/a.yaml:6:65): it is installed")
}

func TestAnEncryptedKeyThatIsLookedUpFollowsTheValues(t *testing.T) {
	p := newPkg(t, files{"a": `{{ $found := lookup "v1" "Secret" "default" "s" }}` + "\n" +
		manifest("Secret", "s", "data: {k: {{ if $found }}{{ $found.data.k }}{{ else }}{{ b64enc .Values.v }}{{ end }} }")})
	key := p.encrypt()
	p.render("values: {v: one}")
	p.render("values: {v: two}")
	equal(t, p.decrypted(key, "s", "k"), "two")
}

func TestADeletedCopyOfAnEncryptedValueCannotComeBackWithoutTheKey(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", "k: {{ $password }}") + secretWith("copy", "k: {{ $password }}")})
	key := p.encrypt()
	p.mutations = "mutations: {a: {match: {name: copy}, delete: true}}"
	p.render("")
	p.render("")
	p.mutations = "mutations: {}"
	equal(t, p.try("", finding.Error), "Secret copy"+isNoLongerDeleted)
	p.useKey(key)
	p.render("")
	equal(t, p.decrypted(key, "copy", "k"), p.decrypted(key, "s", "k"))
}
