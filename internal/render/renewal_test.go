package render_test

import (
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
)

func TestOnlyTheFileOfASecretRenewsAValueThatHasCopies(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", "k: {{ $password }}") + configMapWith("c", "k: {{ $password }}")})
	p.render("")
	old := p.secret("s", "k")
	p.deleteFileOf("c")
	p.render("")
	equal(t, p.get("ConfigMap", "c", "data", "k"), old)
	p.deleteFileOf("s")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret s is gone: Secret s (stringData.k), ConfigMap c (data.k)")
	differ(t, p.secret("s", "k"), old)
	equal(t, p.get("ConfigMap", "c", "data", "k"), p.secret("s", "k"))
}

func TestAValueThatOnlyADeletedFileGaveBackIsRenewedWithAWarning(t *testing.T) {
	for _, value := range []string{"$password", "sha256sum $password"} {
		p := newPkg(t, files{"a": newPassword + configMapWith("a", "k: {{ "+value+" | quote }}") + configMapWith("b", "k: {{ sha256sum $password | quote }}")})
		p.render("")
		old := p.get("ConfigMap", "b", "data", "k")
		p.deleteFileOf("a")
		equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of ConfigMap a is gone: ConfigMap a (data.k), ConfigMap b (data.k)")
		differ(t, p.get("ConfigMap", "b", "data", "k"), old)
	}
}

func TestAnObjectWithAGeneratedNameIsNamedByItsTemplate(t *testing.T) {
	p := newPkg(t, files{"a": newPassword + secretWith("s", "k: {{ $password }}") + configMapWith("c-{{ randAlpha 9 | lower }}", "k: {{ $password }}")})
	p.render("")
	p.deleteFileOf("s")
	equal(t, p.try("", finding.Warning), "generated values were renewed, because the file of Secret s is gone: Secret s (stringData.k), the ConfigMap of demo/templates/a.yaml (data.k)")
}

func TestARenderWithValuesThatAreNotStoredIsNotCached(t *testing.T) {
	for _, storedBefore := range []bool{false, true} {
		p := newPkg(t, nil)
		if storedBefore {
			p.render("")
		}
		p.write(files{"a": configMapWith("c", "k: {{ randAlpha 16 }}")})
		p.storage = fn.NotStored
		p.render("")
		if _, allowed := p.reuse.Allowed(); allowed {
			t.Errorf("with storedBefore %t, it may be cached", storedBefore)
		}
	}
}

func TestARenderIsCachedOnlyUntilItWouldWarnOfExpiry(t *testing.T) {
	p := newPkg(t, files{"a": newCA + newLeaf + secretWith("s", leafEntries)})
	p.render("")
	p.render("")
	until, _ := p.reuse.Allowed()
	equal(t, until.UTC().String(), p.certificate("s").NotAfter.AddDate(0, 0, -30).String())
}
