// Package argon makes the short, salted Argon2id digests that users commit.
// Its parameters are part of the formats of the RenderRecord and of encrypted Secrets.
package argon

import (
	"encoding/hex"

	"golang.org/x/crypto/argon2"
)

// Slow is for text that may hold a password that a person chose.
func Slow(salt, text string) string {
	const passes, memoryKiB = 2, 8 << 10
	return digest(salt, text, passes, memoryKiB)
}

// Light is for text that is public, or has too much chance in it to be guessed.
func Light(salt, text string) string {
	const passes, memoryKiB = 1, 128
	return digest(salt, text, passes, memoryKiB)
}

func digest(salt, text string, passes, memoryKiB uint32) string {
	const threads, length = 1, 8
	return hex.EncodeToString(argon2.IDKey([]byte(text), []byte(salt), passes, memoryKiB, threads, length))
}
