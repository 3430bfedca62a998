package generated

import (
	"strings"

	"github.com/lastmile-fn/lastmile/internal/base/argon"
)

// The prefixes are part of the record's format.
const slowPrefix, lightPrefix = "argon2id:", "argon2id-light:"

func slowDigest(salt, text string) string { return slowPrefix + argon.Slow(salt, text) }

func lightDigest(salt, text string) string { return lightPrefix + argon.Light(salt, text) }

func isSlowDigest(digest string) bool { return strings.HasPrefix(digest, slowPrefix) }

func isLightDigest(digest string) bool { return strings.HasPrefix(digest, lightPrefix) }

// hasDigest reports whether digest, of either kind, is that of text.
func hasDigest(salt, text, digest string) bool {
	if isSlowDigest(digest) {
		return slowDigest(salt, text) == digest
	}
	return lightDigest(salt, text) == digest
}
