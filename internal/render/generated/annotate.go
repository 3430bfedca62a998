package generated

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// annotate notes for later steps which fields are generated or private, and warns of certificates that expire.
// stored has, by object, the fields that keep their stored text.
func (r Request) annotate(result Result, stored map[int][]*earlierField) Result {
	private := privateDraws(result)
	for _, i := range slices.Sorted(maps.Keys(result.Generated)) {
		o, keys := result.Objects[i], map[string]object.GeneratedKey{}
		var exposed []yamlnode.Path
		for _, name := range result.Generated[i].Fields {
			switch key := name.SecretKey(); {
			case o.IsSecret() && key != "":
				keys[key] = object.GeneratedKey{Unguessable: isLightDigest(result.Generated[i].Contents[name].Digest)}
			case (!o.IsSecret() || !isSecretData(name)) && private.lieIn(name, result.Generated[i].Contents[name]):
				exposed = append(exposed, name.Path(o.Root()))
			}
		}
		for _, f := range stored[i] {
			result.Findings.Add(r.checkExpiry(f)...)
			if !f.locked {
				continue
			}
			keys[f.name.SecretKey()] = object.GeneratedKey{Throwaway: true}
			if !r.WillEncrypt {
				result.Findings.Add(finding.Errorf("%s: the generated %s is encrypted, and the package no longer has an %s config to keep it so; "+
					"supply the key, or the live Secret as a local-config Secret, or delete %s to accept new values",
					f.owner.id, f.name, object.EncryptSecretsKind, fileOf(f.owner.item)).At(f.owner.item))
			}
		}
		if r.WillEncrypt {
			o = o.WithGeneratedKeys(keys)
		}
		result.Objects[i] = record.WithPrivateFields(o, "a generated password or key", exposed)
	}
	if !r.remembers() {
		return Result{Output: result.Output} // no later run reads the record
	}
	return result
}

// privacy says how sure it is that a draw is a secret. It is 0 for one that is not.
type privacy int

const (
	// likelyPrivate is random text that is too long for a name's suffix or a restart annotation.
	likelyPrivate privacy = iota + 1
	// surelyPrivate is a key, or random text that a Secret holds.
	surelyPrivate
)

type privacyByDraw map[int]privacy

func privateDraws(result Result) privacyByDraw {
	const passwordLength = 16
	inSecret := map[int]bool{}
	for i, generated := range result.Generated {
		for name, content := range generated.Contents {
			for _, s := range content.Spans {
				inSecret[s.Draw] = inSecret[s.Draw] || result.Objects[i].IsSecret() && isSecretData(name)
			}
		}
	}
	private := privacyByDraw{}
	for _, d := range result.Draws {
		isLong := func(length int) bool { return kindOf(d.Function) == "text" && len(d.Size) > 0 && d.Size[0] >= length }
		switch {
		case isKey(d.Function), inSecret[d.ID] && (isLong(distinctive) || d.Function == "uuidv4"):
			private[d.ID] = surelyPrivate
		case isLong(passwordLength):
			private[d.ID] = likelyPrivate
		}
	}
	return private
}

// lieIn reports whether a field outside a Secret's data shows a private draw.
func (p privacyByDraw) lieIn(name record.Field, content record.Content) bool {
	least := ifElse(strings.Contains(string(name), "/metadata/"), surelyPrivate, likelyPrivate)
	return slices.ContainsFunc(content.Spans, func(s record.Span) bool { return p[s.Draw] >= least })
}

// checkExpiry names a kept certificate that has less than a month left. It is
// not renewed unasked, since the same input must give the same bytes.
func (r Request) checkExpiry(f *earlierField) finding.List {
	const notice = 30 * 24 * time.Hour
	if f.content == nil || f.owner.item == nil {
		return nil
	}
	expires, err := time.Parse(time.RFC3339, f.content.Expires)
	switch {
	case err != nil: // it holds no certificate
		return nil
	case time.Until(expires) >= notice:
		r.Reuse.Until(expires.Add(-notice))
		return nil
	}
	return finding.List{finding.Warningf("%s: the generated certificate in %s is valid only until %s; delete %s to renew it",
		f.owner.item, f.name, expires.Format(time.DateOnly), fileOf(f.owner.item)).At(f.owner.item)}
}
