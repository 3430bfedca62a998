package encrypt

import (
	"fmt"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/base/argon"
)

// Another prefix, or another way to join the parts, would make every stored Secret look changed.
const lightPrefix = "light:"

func slowDigest(salt string, parts ...string) string { return argon.Slow(salt, joined(parts)) }

func lightDigest(salt string, parts ...string) string {
	return lightPrefix + argon.Light(salt, joined(parts))
}

func joined(parts []string) string {
	var text []byte
	for _, part := range parts {
		text = fmt.Appendf(text, "%d:%s", len(part), part)
	}
	return string(text)
}

// digest returns the stored digest of a key if that still fits, of whichever kind it is, and otherwise a new one.
func (v value) digest(salt, key, stored string) string {
	light := lightDigest(salt, key, v.text)
	if light == stored || v.unguessable && (stored == "" || strings.HasPrefix(stored, lightPrefix)) {
		return light
	}
	return slowDigest(salt, key, v.text)
}
