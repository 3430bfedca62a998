package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Digests let encrypt-secrets tell, without a private key, whether a Secret's plain text has changed.
// Users commit them, so a field can be added but never renamed or dropped.
type Digests struct {
	Salt string `json:"salt"`
	// Keys has a salted digest of each key's plain text, which is slow to make unless that text cannot be guessed.
	Keys map[string]string `json:"keys"`
	// Written is one slow digest of all keys that are not generated, which saves checking each.
	Written string `json:"written,omitempty"`
	// Copies has one for each key into which a patch copied a generated value. It covers all but that value.
	Copies map[string]string `json:"copies,omitempty"`
	// Certificate is the fingerprint of the public key that a SealedSecret was sealed with.
	Certificate string `json:"certificate,omitempty"`
	// Ciphertext is a checksum of the ciphertexts that the digests describe.
	Ciphertext string `json:"ciphertext"`
}

// Digests returns those of an encrypted object, or the zero value if it has none.
// If another tool has changed the ciphertext since, Keys and Written are empty.
func (o *Object) Digests() Digests {
	var digests Digests
	if json.Unmarshal([]byte(o.Annotation(DigestsAnnotation)), &digests) != nil {
		return Digests{}
	}
	if digests.Ciphertext != o.ciphertextChecksum() {
		digests.Keys, digests.Written = nil, ""
	}
	return digests
}

// WithDigests returns an encrypted object with the digests of its present ciphertext.
func (o *Object) WithDigests(digests Digests) *Object {
	digests.Ciphertext = o.ciphertextChecksum()
	text, _ := json.Marshal(digests) // strings always encode
	return o.WithAnnotation(DigestsAnnotation, string(text))
}

func (o *Object) ciphertextChecksum() string {
	text, _ := json.Marshal(o.Ciphertexts()) // strings always encode
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// ValueFingerprints returns a text for each key of an encrypted object, which changes with
// the key's plain value. Where there is no digest, it changes with the ciphertext.
func (o *Object) ValueFingerprints() map[string]string {
	fingerprints := o.Ciphertexts()
	for key, digest := range o.Digests().Keys {
		if digest != "" {
			fingerprints[key] = digest
		}
	}
	return fingerprints
}
