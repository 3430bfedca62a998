package encrypt

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// secret is a plain Secret, compared with its earlier ciphertext.
type secret struct {
	*object.Object
	// earlier is the encrypted object of the last run, or nil.
	earlier *object.Object
	// digests are those to store with the ciphertext.
	digests object.Digests
	// unchanged has the keys whose plain text is the one that earlier holds.
	unchanged map[string]bool
	// throwaways lists the keys whose text must not be encrypted. They are all unchanged.
	throwaways []string
}

func compare(item *object.Object, generated generatedValues) (secret, error) {
	s := secret{Object: item, earlier: item.EarlierCiphertext(), unchanged: map[string]bool{}}
	var stored object.Digests
	var ciphertexts map[string]string
	if s.earlier != nil {
		stored, ciphertexts = s.earlier.Digests(), s.earlier.Ciphertexts()
	}
	salt, values := cmp.Or(stored.Salt, rand.Text()), generated.valuesOf(item)
	s.digests = object.Digests{Salt: salt, Keys: map[string]string{}, Copies: map[string]string{}, Written: writtenDigest(salt, values)}
	var unstored, patched []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		v, known := values[key], stored.Keys[key]
		if v.pattern != "" {
			s.digests.Copies[key] = slowDigest(salt, key, v.pattern)
		}
		switch {
		case v.throwaway:
			s.throwaways = append(s.throwaways, key)
			_, isStored := ciphertexts[key]
			if !isStored {
				unstored = append(unstored, key)
			} else if s.digests.Copies[key] != stored.Copies[key] {
				patched = append(patched, key)
			}
			s.digests.Keys[key], s.unchanged[key] = known, true
		case !v.generated && known != "" && s.digests.Written == stored.Written:
			s.digests.Keys[key], s.unchanged[key] = known, true
		default:
			s.digests.Keys[key] = v.digest(salt, key, known)
			s.unchanged[key] = s.digests.Keys[key] == known
		}
	}
	switch {
	case len(unstored) > 0:
		return s, s.checkRewrite("it has no stored ciphertext of " + finding.Enumerate(unstored))
	case len(patched) > 0:
		return s, s.checkRewrite("a patch has changed " + finding.Enumerate(patched))
	}
	return s, nil
}

// checkRewrite returns an error if the Secret has a throwaway, and so cannot be encrypted anew for that reason.
func (s secret) checkRewrite(reason string) error {
	if len(s.throwaways) == 0 {
		return nil
	}
	supply := "the live Secret as a local-config Secret"
	if s.earlier == nil || s.earlier.IsSOPS() {
		supply = "the SOPS key, as in SOPS_AGE_KEY_FILE, or " + supply
	}
	return fmt.Errorf("it must be encrypted anew, since %s, and the generated value of %s cannot be read; supply %s, or delete %s to accept new values",
		reason, finding.Enumerate(s.throwaways), supply, cmp.Or(s.EarlierFile(), "the file that holds it now"))
}

// changedKeys lists the keys that are new, gone or different since the earlier ciphertext.
func (s secret) changedKeys() []string {
	keys := s.Data()
	maps.Copy(keys, s.earlier.Ciphertexts())
	return slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return s.unchanged[key] })
}

// writtenDigest covers all values that are not generated. It is "" if there is none.
func writtenDigest(salt string, values map[string]value) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !values[key].generated {
			parts = append(parts, key, values[key].text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return slowDigest(salt, parts...)
}
