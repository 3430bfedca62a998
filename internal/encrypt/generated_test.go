package encrypt

import (
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const truePassword, throwawayPassword = "TruePassword1", "Throwaway2345"

// generatedSecret is what render-helm hands on: the true password at first, and a throwaway once it is encrypted.
func generatedSecret(t *testing.T, earlier *object.Object) *object.Object {
	password, isThrowaway := truePassword, earlier != nil
	if isThrowaway {
		password = throwawayPassword
	}
	return rendered(t, `stringData: {user: app, password: `+password+`, config: '{"password":"`+password+`","port":1}'}`).
		WithGeneratedKeys(map[string]object.GeneratedKey{"password": {Throwaway: isThrowaway}, "config": {Throwaway: isThrowaway}}).WithEarlierCiphertext(earlier)
}

type patch func(*object.Object) *object.Object

func set(key, value string) patch {
	return func(o *object.Object) *object.Object {
		return o.WithField(yamlnode.Path{"stringData", key}, yamlnode.String(strings.ReplaceAll(value, "PASSWORD", o.Data()["password"])))
	}
}

func unpatched(o *object.Object) *object.Object { return o }

func TestAThrowawayKeepsTheCiphertextWhileItsPatchesAreTheSame(t *testing.T) {
	inBothFormats(t, func(t *testing.T, keys keyPair) {
		for _, patch := range []patch{unpatched, set("user", "PASSWORD"), set("url", "db://app:PASSWORD@db")} {
			stored := encrypted(t, keys.spec, patch(generatedSecret(t, nil)))
			assertSameText(t, stored, encrypted(t, keys.spec, patch(generatedSecret(t, stored))))
			assertFails(t, " url, and the generated value", keys.spec, set("url", "db://app:PASSWORD@other")(generatedSecret(t, stored)))
			assertFails(t, "a patch has changed password", keys.spec, set("password", throwawayPassword[:5])(generatedSecret(t, stored)))
		}
	})
}

func TestAThrowawayIsNeverEncrypted(t *testing.T) {
	const cure = ", and the generated value of config, password cannot be read; supply "
	age, sealed := ageKeyPair(t), sealedKeyPair(t)
	withSOPS := generatedSecret(t, encrypted(t, age.spec, generatedSecret(t, nil)))
	assertFails(t, "Secret shop/db: it must be encrypted anew, since it differs in user"+cure+
		"the SOPS key, as in SOPS_AGE_KEY_FILE, or the live Secret as a local-config Secret, or delete db.yaml to accept new values", age.spec, set("user", "other")(withSOPS))
	assertFails(t, "delete db.yaml to", age.spec, set("user", "other")(withSOPS).WithFile(object.File{Path: "moved.yaml"}))
	assertFails(t, "its recipients have changed", ageKeyPair(t).spec, withSOPS)
	assertFails(t, "its format has changed", sealed.spec, withSOPS)

	withSealed := generatedSecret(t, encrypted(t, sealed.spec, generatedSecret(t, nil)))
	assertFails(t, "its certificate has changed"+cure+"the live Secret", sealedKeyPair(t).spec, withSealed)
	assertFails(t, "its name, namespace or scope has changed", sealed.spec, withSealed.WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String("other")))
	assertFails(t, "its name, namespace or scope has changed", sealed.spec+"  scope: cluster-wide", withSealed)
	assertFails(t, "its format has changed", age.spec, withSealed)
	if got := sealed.open(encrypted(t, sealed.spec, set("user", "other")(withSealed))); got["user"] != "other" || got["password"] != truePassword {
		t.Errorf("a sealed value beside a throwaway changed to %v", got)
	}
}

func TestAThrowawayThatAPatchCopiedElsewhereIsRefused(t *testing.T) {
	spec := ageKeyPair(t).spec
	secret := generatedSecret(t, encrypted(t, spec, generatedSecret(t, nil)))
	settings := fntest.Objects(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: db}, data: {url: 'db://app:"+throwawayPassword+"@db'}}")[0]
	assertFails(t, "ConfigMap db: data.url is a copy of a generated value", spec, secret, settings)
	other := rendered(t, "stringData: {copy: "+throwawayPassword+"}").WithField(yamlnode.Path{"metadata", "name"}, yamlnode.String("other"))
	assertFails(t, "Secret shop/other: it must be encrypted anew", spec, secret, other)
}
