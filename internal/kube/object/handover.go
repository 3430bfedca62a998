package object

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// EncryptSecretsKind is the kind of the config of encrypt-secrets.
const EncryptSecretsKind = "EncryptSecrets"

// Earlier steps put these annotations on a plain Secret, and encrypt-secrets takes them off.
const (
	earlierAnnotation     = Group + "/earlier-ciphertext"
	earlierFileAnnotation = Group + "/earlier-file"
	generatedAnnotation   = Group + "/generated-keys"
)

// WillEncrypt reports whether the package has an EncryptSecrets config.
// Only then may a step call WithEarlierCiphertext or WithGeneratedKeys.
func WillEncrypt(items []*Object) bool {
	return slices.ContainsFunc(items, func(o *Object) bool { return o.Is(Group, EncryptSecretsKind) && o.file.Subpackage == "" })
}

// WithEarlierCiphertext returns a freshly made Secret that carries the encrypted
// object that it replaces. It returns the receiver unless that is a plain Secret
// and earlier, which may be nil, is encrypted.
func (o *Object) WithEarlierCiphertext(earlier *Object) *Object {
	if earlier == nil || !earlier.IsEncrypted() || !o.IsSecret() || o.IsEncrypted() {
		return o
	}
	text := yamlnode.JSON(earlier.WithoutAnnotations(IsHostAnnotation).root)
	return o.WithAnnotation(earlierAnnotation, string(text)).WithAnnotation(earlierFileAnnotation, earlier.file.Path)
}

// EarlierFile returns the path of the file that holds the earlier ciphertext, or "".
func (o *Object) EarlierFile() string { return o.Annotation(earlierFileAnnotation) }

func isHandoverAnnotation(key string) bool {
	return key == earlierAnnotation || key == earlierFileAnnotation || key == generatedAnnotation
}

// EarlierCiphertext returns what WithEarlierCiphertext was given, in the receiver's file, or nil.
func (o *Object) EarlierCiphertext() *Object {
	text := o.Annotation(earlierAnnotation)
	if text == "" {
		return nil
	}
	root, err := yamlnode.FromJSON([]byte(text))
	if err != nil {
		return nil
	}
	return New(root).WithFile(o.file)
}

// GeneratedKey describes a key of a Secret whose text depends on a generated value.
type GeneratedKey struct {
	// Rendered is the key's text before any patch.
	Rendered []byte `json:"rendered"`
	// Throwaway says that the text was made from a stand-in, and that the true
	// text before any patch is the same as when the key was last encrypted.
	Throwaway bool `json:"throwaway,omitempty"`
	// Unguessable says that Rendered holds too much chance for anyone to find it from a digest.
	Unguessable bool `json:"unguessable,omitempty"`
}

// WithGeneratedKeys returns a freshly rendered Secret with a note of the keys whose
// text depends on a generated value. It fills in their Rendered.
func (o *Object) WithGeneratedKeys(generated map[string]GeneratedKey) *Object {
	if len(generated) == 0 || !o.IsSecret() {
		return o
	}
	data, keys := o.Data(), map[string]GeneratedKey{}
	for name, key := range generated {
		key.Rendered = []byte(data[name])
		keys[name] = key
	}
	text, _ := json.Marshal(keys) // strings, bytes and booleans always encode
	return o.WithAnnotation(generatedAnnotation, string(text))
}

// GeneratedKeys returns what WithGeneratedKeys noted.
func (o *Object) GeneratedKeys() (map[string]GeneratedKey, error) {
	text := o.Annotation(generatedAnnotation)
	if text == "" {
		return nil, nil
	}
	var keys map[string]GeneratedKey
	if err := json.Unmarshal([]byte(text), &keys); err != nil {
		return nil, fmt.Errorf("its annotation %s is damaged; render it again", generatedAnnotation)
	}
	return keys, nil
}

// WithoutHandover returns the object without what earlier steps noted for encrypt-secrets.
func (o *Object) WithoutHandover() *Object {
	return o.WithoutAnnotations(isHandoverAnnotation)
}

// CheckHandover returns an error for a Secret that was meant for encrypt-secrets and
// has not been through it. Its values may be throwaways, so it must not be stored or printed.
func (o *Object) CheckHandover() error {
	if o.Annotation(earlierAnnotation) == "" && o.Annotation(generatedAnnotation) == "" {
		return nil
	}
	return fmt.Errorf("%s did not pass through encrypt-secrets, though the package has an %s config; "+
		"list that step as the last mutator, with no selectors, or delete its config", o, EncryptSecretsKind)
}

// CheckSaveOnFailure returns an error if the package encrypts its Secrets and yet tells
// kpt to store what a failed render left, which is their plain text.
func CheckSaveOnFailure(items []*Object) error {
	const annotation = "kpt.dev/save-on-render-failure"
	savesOnFailure := func(o *Object) bool {
		return o.Is("kpt.dev", "Kptfile") && strings.EqualFold(o.Annotation(annotation), "true")
	}
	if WillEncrypt(items) && slices.ContainsFunc(items, savesOnFailure) {
		return fmt.Errorf("the Kptfile has the annotation %s, so a step that fails would leave Secrets stored in the clear; remove the annotation", annotation)
	}
	return nil
}
