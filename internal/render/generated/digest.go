package generated

import (
	"encoding/hex"
	"strings"

	"golang.org/x/crypto/argon2"
)

// The digests are salted because the record that holds them is committed.
// Their parameters are part of the record's format.

// slowDigest is for text that may hold a password that a person chose.
func slowDigest(salt, text string) string {
	const passes, memoryKiB = 2, 8 << 10
	return "argon2id:" + argon2id(salt, text, passes, memoryKiB)
}

// lightDigest is for text that is public, or has too much chance in it to be guessed.
func lightDigest(salt, text string) string {
	const passes, memoryKiB = 1, 128
	return "argon2id-light:" + argon2id(salt, text, passes, memoryKiB)
}

func argon2id(salt, text string, passes, memoryKiB uint32) string {
	const threads, length = 1, 8
	return hex.EncodeToString(argon2.IDKey([]byte(text), []byte(salt), passes, memoryKiB, threads, length))
}

func isSlowDigest(digest string) bool { return strings.HasPrefix(digest, "argon2id:") }

func isLightDigest(digest string) bool { return strings.HasPrefix(digest, "argon2id-light:") }

// hasDigest reports whether digest, of either kind, is that of text.
func hasDigest(salt, text, digest string) bool {
	if isSlowDigest(digest) {
		return slowDigest(salt, text) == digest
	}
	return lightDigest(salt, text) == digest
}
