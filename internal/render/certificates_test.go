package render_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

const (
	newKey      = `(genPrivateKey "ecdsa")`
	newCA       = `{{ $ca := genCAWithKey (.Values.ca | default "ca") 99 ` + newKey + " }}\n"
	newLeaf     = `{{ $leaf := genSignedCertWithKey (.Values.host | default "a") nil nil 99 $ca ` + newKey + " }}\n"
	leafEntries = "crt: {{ quote $leaf.Cert }}, key: {{ quote $leaf.Key }}"

	becauseOfItsArguments = "generated values were renewed, because the arguments of the certificate in Secret s (stringData.crt) changed: "
)

// lookedUpOr is a template for a Secret's entry that the chart keeps by lookup.
func lookedUpOr(secret, key, value string) string {
	return fmt.Sprintf(`%s: {{ dig "data" %[1]q (b64enc %s) (lookup "v1" "Secret" "default" %q) | b64dec | quote }}`, key, value, secret)
}

// keyPair checks that a certificate is for a key.
func keyPair(t *testing.T, certificate, key string) *x509.Certificate {
	t.Helper()
	pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	if err != nil {
		t.Fatal(err)
	}
	return pair.Leaf
}

func (p *pkg) certificate(secret string) *x509.Certificate {
	p.t.Helper()
	return keyPair(p.t, p.secret(secret, "crt"), p.secret(secret, "key"))
}

func (p *pkg) assertSigned(secret, ca string) {
	p.t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	_, err := p.certificate(secret).Verify(x509.VerifyOptions{Roots: roots})
	if err != nil {
		p.t.Errorf("Secret %s: %v", secret, err)
	}
}

func TestACertificateFollowsTheArgumentsOfACAThatIsNotStored(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", leafEntries)})
	p.render("values: {ca: old}")
	equal(t, p.try("values: {ca: new}", finding.Warning), becauseOfItsArguments+"Secret s (stringData.crt)")
	equal(t, p.certificate("s").Issuer.CommonName, "new")
}

func TestACertificateOutlastsTheLastCopyOfItsCA(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", leafEntries) + "{{ if .Values.bundle }}\n" + configMapWith("c", "bundle: {{ quote $ca.Cert }}") + "{{ end }}"})
	p.render("values: {bundle: true}")
	first := p.secret("s", "crt")
	p.render("values: {bundle: false}")
	equal(t, p.secret("s", "crt"), first)
}

func TestACertificateFollowsItsHostWithoutARecord(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", leafEntries)})
	p.render("values: {host: old}")
	first := p.secret("s", "crt")
	p.remove("RenderRecord")
	p.render("values: {host: old}")
	equal(t, p.secret("s", "crt"), first)
	p.remove("RenderRecord")
	equal(t, p.try("values: {host: new}", finding.Warning), becauseOfItsArguments+"Secret s (stringData.crt)")
	equal(t, p.certificate("s").Subject.CommonName, "new")
}

func TestACertificateFollowsASwitchToAnotherCAOfTheSameName(t *testing.T) {
	p := newPkg(t, files{"a": newCA + secretWith("one", "crt: {{ quote $ca.Cert }}, key: {{ quote $ca.Key }}") + "{{ $one := $ca }}" +
		newCA + secretWith("two", "crt: {{ quote $ca.Cert }}, key: {{ quote $ca.Key }}") + "{{ if not .Values.two }}{{ $ca = $one }}{{ end }}" + newLeaf + secretWith("s", leafEntries)})
	p.render("")
	equal(t, p.try("values: {two: true}", finding.Warning), becauseOfItsArguments+"Secret s (stringData.crt)")
	p.assertSigned("s", p.secret("two", "crt"))
}

func TestACertificateFollowsASwitchToAnotherKey(t *testing.T) {
	p := newPkg(t, files{"a": "{{ $keys := dict `one` " + newKey + " `two` " + newKey + " }}\n" + secretWith("keys", "one: {{ quote $keys.one }}, two: {{ quote $keys.two }}") +
		secretWith("s", `crt: {{ (genSelfSignedCertWithKey "a" nil nil 99 (get $keys .Values.key)).Cert | quote }}`)})
	p.render("values: {key: one}")
	equal(t, p.try("values: {key: two}", finding.Warning), becauseOfItsArguments+"Secret s (stringData.crt)")
	keyPair(t, p.secret("s", "crt"), p.secret("keys", "two"))
}

func TestALookedUpCertificateIsRenewedWithItsDeletedCA(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("ca", "crt: {{ quote $ca.Cert }}, key: {{ quote $ca.Key }}") +
		secretWith("s", lookedUpOr("s", "crt", "$leaf.Cert")+", "+lookedUpOr("s", "key", "$leaf.Key"))})
	p.render("")
	p.deleteFileOf("ca")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret ca is gone: Secret ca (stringData.crt, stringData.key), Secret s (stringData.crt)")
	p.assertSigned("s", p.secret("ca", "crt"))
}

func TestALookedUpKeyIsRenewedWithItsDeletedCertificate(t *testing.T) {
	p := newPkg(t, files{"a": `{{ $leaf := genSelfSignedCert "a" nil nil 99 }}` + "\n" +
		secretWith("s", "crt: {{ quote $leaf.Cert }}") + secretWith("key", lookedUpOr("key", "key", "$leaf.Key"))})
	p.render("")
	p.deleteFileOf("s")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret s is gone: Secret s (stringData.crt), Secret key (stringData.key)")
	keyPair(t, p.secret("s", "crt"), p.secret("key", "key"))
}

func TestALookedUpCertificateIsRenewedWithACAThatCanSignNoMore(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", "ca: {{ quote $ca.Cert }}, "+leafEntries) + `{{ $other := genSignedCertWithKey "other" nil nil 99 $ca ` + newKey + " }}\n" +
		secretWith("other", lookedUpOr("other", "ca", "$ca.Cert")+", "+lookedUpOr("other", "crt", "$other.Cert")+", "+lookedUpOr("other", "key", "$other.Key"))})
	p.render("values: {host: old}")
	equal(t, p.try("values: {host: new}", finding.Warning), becauseOfItsArguments+"Secret s (stringData.ca, stringData.crt), Secret other (stringData.ca, stringData.crt)")
	p.assertSigned("s", p.secret("other", "ca"))
	p.assertSigned("other", p.secret("s", "ca"))
}

func TestAKeyFromTheValuesIsCheckedAsHelmDoes(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", `key: {{ (genCAWithKey "ca" 99 .Values.key).Key }}`)})
	equal(t, p.try("values: {key: damaged}", finding.Error), `template: demo/templates/a.yaml:4:23: executing "demo/templates/a.yaml" at <genCAWithKey "ca" 99 .Values.key>: `+
		"error calling genCAWithKey: parsing private key: no PEM data in input")
}
