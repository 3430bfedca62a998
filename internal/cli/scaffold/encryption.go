package scaffold

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/encrypt"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/pkgfs"
	"github.com/lastmile-fn/lastmile/internal/render"
	"github.com/lastmile-fn/lastmile/internal/sops"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Encryption says how the package encrypts its Secrets. In the zero value it does not.
type Encryption struct {
	// Notice tells the user who can decrypt.
	Notice string
	// Sealed says that the format is Sealed Secrets, and not SOPS.
	Sealed bool
	// NewKey says that a private key was created.
	NewKey bool
	// spec is that of the EncryptSecrets config.
	spec *yamlnode.Node
}

// encryption returns what the flags ask for.
func (o Options) encryption() (Encryption, finding.List) {
	switch {
	case o.SealedSecretsCert != "":
		encryption, err := sealedEncryption(o.SealedSecretsCert)
		if err != nil {
			return Encryption{}, finding.List{finding.Errorf("%v", err)}
		}
		return encryption, nil
	case o.Age != nil:
		if _, err := sops.AgeRecipients(o.Age); err != nil {
			return Encryption{}, finding.List{finding.Errorf("--age: %v", err)}
		}
		return Encryption{Notice: "Secrets are encrypted with SOPS to the age keys in " + encryptFile, spec: ageSpec(o.Age...)}, nil
	}
	return Encryption{}, nil
}

func sealedEncryption(file string) (Encryption, error) {
	const flag = "--sealed-secrets-cert"
	text, err := certificates(flag, file)
	if err != nil {
		return Encryption{}, err
	}
	if _, err := encrypt.ParseSealingCertificate([]byte(text)); err != nil {
		return Encryption{}, fmt.Errorf("%s: %s %w", flag, file, err)
	}
	return Encryption{
		Notice: "Secrets become SealedSecrets for the certificate in " + encryptFile, Sealed: true,
		spec: yamlnode.Set(yamlnode.Map(), yamlnode.Path{"sealedSecrets", "cert"}, yamlnode.String(text)),
	}, nil
}

// defaultEncryption takes the repository's .sops.yaml, or else the user's age key.
func defaultEncryption(dir string) (Encryption, error) {
	files := pkgfs.Open(dir)
	rules, err := encrypt.FindSOPSConfig(files)
	if err == nil {
		return Encryption{
			Notice: "Secrets are encrypted with SOPS by the rules of " + rules + "; a container cannot see that file, so for kpt list the keys under sops.age in " + encryptFile,
			spec:   yamlnode.Set(yamlnode.Map(), yamlnode.Path{"sops"}, yamlnode.Map()),
		}, nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return Encryption{}, err
	}
	key, err := findOrCreateAgeKey(files)
	if err != nil {
		return Encryption{}, fmt.Errorf("the chart has Secrets to encrypt, but %w; give --age or --sealed-secrets-cert", err)
	}
	which := "your age key"
	if key.created {
		which = "a new age key"
	}
	return Encryption{
		Notice: fmt.Sprintf("Secrets are encrypted with SOPS to %s, in %s; back it up, since nothing else decrypts them", which, key.location),
		NewKey: key.created, spec: ageSpec(key.recipient),
	}, nil
}

func ageSpec(recipients ...string) *yamlnode.Node {
	return yamlnode.Set(yamlnode.Map(), yamlnode.Path{"sops", "age"}, yamlnode.StringList(recipients...))
}

// rendersSecretData renders the vendored chart of a package that is not written yet, as a container would.
// It is false if that fails, which the trial render of the written package then reports.
func rendersSecretData(ctx context.Context, plan output.Plan) bool {
	var in fn.Input
	for _, file := range plan.Write {
		if file.Path != renderFile && !strings.HasSuffix(file.Path, ".chart.yaml") {
			continue
		}
		objects, err := output.Parse(file.Path, file.Data)
		if err != nil {
			return false
		}
		in.Items = append(in.Items, objects...)
		if file.Path == renderFile {
			in.Config = objects[0]
		}
	}
	items, _ := render.Function().Run(ctx, in)
	return slices.ContainsFunc(items, (*object.Object).HasSecretData)
}
