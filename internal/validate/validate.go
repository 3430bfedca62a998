// Package validate is the core of validate-identity. It builds one index of the
// items, and each rule is a pure function over it, in a file of its own.
package validate

import (
	"context"
	_ "embed"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
	"github.com/lastmile-fn/lastmile/internal/fn"
	"github.com/lastmile-fn/lastmile/internal/fn/config"
	"github.com/lastmile-fn/lastmile/internal/fn/finding"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/validate/apiserver"
)

// Kind is that of the function's config.
const Kind = "ValidateIdentity"

//go:embed help.txt
var help string

// Function returns validate-identity. It hands its items back unchanged.
func Function() fn.Function {
	return fn.Function{Name: "validate-identity", Kind: Kind, Help: help, Core: run, Preload: apiserver.Preload}
}

func run(_ context.Context, in fn.Input) ([]*object.Object, finding.List) {
	records, findings := record.Find(in.Items)
	loaded, problems := loadConfig(in, records)
	findings.Add(problems...)
	if problems.Failed() {
		return in.Items, findings
	}
	for _, item := range in.Items {
		if err := item.CheckHandover(); err != nil {
			findings.Add(finding.Errorf("%v", err).At(item))
		}
	}
	maskPrivateFields(in)
	ix := newIndex(in, records, loaded)
	violations := slices.Concat(parallel.Map(rules(), func(r rule) []violation { return r.apply(ix) })...)
	findings.Add(exempt(ix, violations)...)
	if in.Host == fn.Helm {
		findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Rule == "plain-secret" }) // nothing is committed
	}
	findings.Add(coverage(ix)...)
	isWarning := func(f finding.Finding) bool { return f.Severity == finding.Warning }
	if ix.spec.FailOn == failOnWarning && slices.ContainsFunc(findings, isWarning) {
		findings.Add(finding.Errorf("there are warnings, and failOn is warning; fix or exempt each of them"))
	}
	return in.Items, findings
}

func loadConfig(in fn.Input, records record.Set) (config.Config[Spec], finding.List) {
	loaded, problems := config.Load(in, config.Options[Spec]{
		Kind: Kind, Flat: true, Optional: true,
		Inherit: func(Spec) config.Inherited { return records.Inherited("") },
	})
	if !problems.Failed() {
		problems.Add(checkConfig(loaded)...)
	}
	return loaded, problems
}
