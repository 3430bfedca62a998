package encrypt

import (
	"encoding/hex"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
)

// The digests are salted because they are committed. Other parameters would make every stored Secret look changed.

const lightPrefix = "light:"

// slowDigest is for text that may hold a password that a person chose.
func slowDigest(salt string, parts ...string) string {
	const passes, memoryKiB = 2, 8 << 10
	return argon2id(salt, parts, passes, memoryKiB)
}

// lightDigest is for text that cannot be guessed.
func lightDigest(salt string, parts ...string) string {
	const passes, memoryKiB = 1, 128
	return lightPrefix + argon2id(salt, parts, passes, memoryKiB)
}

func argon2id(salt string, parts []string, passes, memoryKiB uint32) string {
	const threads, length = 1, 8
	var input []byte
	for _, part := range parts {
		input = fmt.Appendf(input, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(argon2.IDKey(input, []byte(salt), passes, memoryKiB, threads, length))
}

// digest returns the stored digest of a key if that still fits, of whichever kind it is, and otherwise a new one.
func (v value) digest(salt, key, stored string) string {
	light := lightDigest(salt, key, v.text)
	if light == stored || v.unguessable && (stored == "" || strings.HasPrefix(stored, lightPrefix)) {
		return light
	}
	return slowDigest(salt, key, v.text)
}
