package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

// supply adds the local-config Secret s with these entries, in live.yaml.
func (p *pkg) supply(entries string) {
	p.add("live.yaml", secretWith(`s, annotations: {config.kubernetes.io/local-config: "true"}`, entries))
}

func TestASuppliedValueReplacesAStoredOneEverywhere(t *testing.T) {
	for _, password := range []string{newPassword, `{{ $password := dig "data" "k" (randAlpha 16 | b64enc) (lookup "v1" "Secret" "default" "s") | b64dec }}` + "\n"} {
		p := newPkg(t, files{"a": password + secretWith("s", "k: {{ $password }}") + configMapWith("c", "k: {{ $password }}")})
		p.render("")
		p.supply("k: live-password")
		equal(t, p.try("", finding.Warning), "generated values were renewed, because a local-config Secret supplies Secret s: ConfigMap c (data.k)")
		p.deleteFile("live.yaml")
		equal(t, p.secret("s", "k")+" "+p.get("ConfigMap", "c", "data", "k"), "live-password live-password")
	}
}

func TestASuppliedValueIsPrintedWhereUnstableOnesAreAllowed(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	p.storage = fn.NotStored
	p.supply("k: live-password")
	p.render("allowUnstable: true")
	p.items = p.items[1:]
	equal(t, p.secret("s", "k"), "live-password")
}

func TestASecretThatIsDeployedSuppliesNothing(t *testing.T) {
	p := newPkg(t, files{"a": secretWith("s", "k: {{ randAlpha 16 }}")})
	p.add("mine.yaml", secretWith("s", "k: my-password"))
	p.try("", finding.Warning)
	p.deleteFile("mine.yaml")
	differ(t, p.secret("s", "k"), "my-password")
}

func TestASuppliedTextIsTakenWholeIfItsValuesCannotBeRead(t *testing.T) {
	p := newPkg(t, configFile("mode = on\nid = {{ randAlpha 16 | sha256sum }}"))
	p.supply(`config: "mode = off\nid = 12ab"`)
	const refusal = "Secret s: the generated stringData.config cannot be kept: " +
		"the text in the local-config Secret is not what the chart renders, and the generated part of it cannot be told; " + waysOut
	equal(t, p.try("", finding.Error), refusal)
	p.deleteFile("live.yaml")
	p.supply(`config: "mode = on\nid = 12ab"`)
	p.render("")
	p.deleteFile("live.yaml")
	equal(t, p.secret("s", "config"), "mode = on\nid = 12ab")

	p = newPkg(t, configFile("mode = on\npassword = {{ randAlpha 16 }}"))
	p.supply(`config: "mode = off\nsecret = live-password"`)
	equal(t, p.try("", finding.Error), refusal)
}

func TestASuppliedCertificateNeedsItsKeyAndIsNeverRenewed(t *testing.T) {
	chart := files{"a": newCA + newLeaf + secretWith("s", leafEntries)}
	live, p := newPkg(t, chart), newPkg(t, chart)
	live.render("values: {host: live}")
	crt, key := live.secret("s", "crt"), live.secret("s", "key")
	p.supply(fmt.Sprintf("crt: %q", crt))
	equal(t, p.try("", finding.Error), "Secret s (stringData.key) must match the certificate that a local-config Secret supplies for Secret s (stringData.crt), "+
		"and is not supplied itself; supply it too, or supply neither")
	p.deleteFile("live.yaml")
	p.render("")
	p.supply(fmt.Sprintf("crt: %q, key: %q", crt, key))
	p.render("values: {host: live}")
	p.deleteFile("live.yaml")
	equal(t, p.secret("s", "crt")+p.secret("s", "key"), crt+key)
}

func TestHalfOfAKeyPairCannotReplaceAStoredOne(t *testing.T) {
	chart := files{"a": newCA + newLeaf + secretWith("s", leafEntries)}
	live, p := newPkg(t, chart), newPkg(t, chart)
	live.render("")
	p.render("")
	p.supply(fmt.Sprintf("crt: %q", live.secret("s", "crt")))
	equal(t, p.try("", finding.Error), "Secret s (stringData.key) must match the certificate that a local-config Secret supplies for Secret s (stringData.crt), "+
		"and is not supplied itself; supply it too, or supply neither")
}

func TestACertificateForTheStoredKeyAndCAMayBeSuppliedAlone(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("ca", "crt: {{ quote $ca.Cert }}, key: {{ quote $ca.Key }}") + secretWith("s", leafEntries)})
	p.render("")
	live := p.branch()
	live.try("values: {host: live}", finding.Warning)
	p.supply(fmt.Sprintf("crt: %q", live.secret("s", "crt")))
	p.render("values: {host: live}")
	p.deleteFile("live.yaml")
	equal(t, p.certificate("s").Subject.CommonName, "live")

	live.deleteFileOf("ca")
	live.try("values: {host: live}", finding.Warning)
	p.supply(fmt.Sprintf("crt: %q", live.secret("s", "crt")))
	equal(t, p.try("values: {host: live}", finding.Error), "Secret ca (stringData.crt) must match the certificate that a local-config Secret supplies for Secret s (stringData.crt), "+
		"and is not supplied itself; supply it too, or supply neither")
}

func TestASuppliedValueThatTheChartWouldAlterIsRefused(t *testing.T) {
	for _, entries := range []string{"k: {{ trunc 16 $password }}", "{{ if eq (len $password) 16 }}k: {{ randAlpha 16 }}{{ end }}"} {
		p := newPkg(t, files{"a": newPassword + secretWith("s", "k: {{ $password }}") + secretWith("copy", entries)})
		p.supply("k: a-password-of-more-than-sixteen-letters")
		equal(t, p.try("", finding.Error), "Secret copy (stringData.k): the chart does not give it the same generated values when it is given real ones, so they cannot be kept; "+waysOut)
	}
}

func TestASuppliedValueThatTheChartRefusesIsNotShown(t *testing.T) {
	p := newPkg(t, configFile(`k = {{ $k := randAlpha 16 }}{{ $k }};{{ if lt (len $k) 16 }}{{ fail (print $k " is too short") }}{{ end }}`))
	p.supply(`config: "k = live-password;"`)
	said := p.try("", finding.Error)
	if !strings.HasSuffix(said, ": *** is too short") {
		t.Errorf("said %q", said)
	}
}
