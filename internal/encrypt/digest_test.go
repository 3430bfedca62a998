package encrypt

import (
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

func TestOnlyWhatCannotBeGuessedGetsALightDigest(t *testing.T) {
	withPassword := func(password string, unguessable bool, earlier *object.Object) *object.Object {
		return rendered(t, "stringData: {user: app, password: "+password+"}").
			WithGeneratedKeys(map[string]object.GeneratedKey{"password": {Unguessable: unguessable}}).WithEarlierCiphertext(earlier)
	}
	isLight := func(o *object.Object, key string) bool { return strings.HasPrefix(o.Digests().Keys[key], lightPrefix) }
	inBothFormats(t, func(t *testing.T, keys keyPair) {
		light, slow := encrypted(t, keys.spec, withPassword(truePassword, true, nil)), encrypted(t, keys.spec, withPassword(truePassword, false, nil))
		if !isLight(light, "password") || isLight(light, "user") || isLight(slow, "password") {
			t.Errorf("the digests are %v and %v", light.Digests(), slow.Digests())
		}
		for _, stored := range []*object.Object{light, slow} {
			for _, unguessable := range []bool{true, false} {
				assertSameText(t, stored, encrypted(t, keys.spec, withPassword(truePassword, unguessable, stored)))
			}
		}
		for name, chosen := range map[string]*object.Object{
			"adopted": withPassword("chosen", false, light),
			"patched": set("password", "chosen")(withPassword(truePassword, true, light)),
		} {
			if got := encrypted(t, keys.spec, chosen); isLight(got, "password") {
				t.Errorf("%s: the digests are %v", name, got.Digests())
			}
		}
	})
}
