package cli_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
)

func TestEverySavedFormOfAnEncryptSecretsConfigKeepsTheCiphertext(t *testing.T) {
	stored := fntest.Snapshot(t, "testdata/stored-encrypted")
	release, clean, _ := strings.Cut(stored["configs.yaml"], "---\n")
	_, recipient, _ := strings.Cut(clean, "[")
	recipient, _, _ = strings.Cut(recipient, "]")
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"a byte-order mark": "\ufeff" + clean,
		"empty documents":   "# Who can decrypt.\n---\n---\n" + clean + "---\n",
		"no last newline":   strings.TrimSpace(clean),
		"JSON":              `{"apiVersion": "lastmile.dev/v1alpha1", "kind": "EncryptSecrets", "metadata": {"name": "shop"}, "spec": {"sops": {"age": ["` + recipient + `"]}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(stored)
			files["configs.yaml"], files["encrypt.yaml"] = release, text
			t.Chdir(fntest.Folder(t, files))
			vendorPackage{t}.run("render -q --env production --output deploy", 0)
			if now := fntest.Snapshot(t, "."); !maps.Equal(now, files) {
				t.Errorf("the package became %q", now)
			}
		})
	}
}
