package generated_test

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
	"github.com/lastmile-fn/lastmile/internal/render/engine"
	"github.com/lastmile-fn/lastmile/internal/render/generated"
)

const chart = `{{ $password := dig "data" "password" (randAlphaNum 16 | b64enc) (lookup "v1" "Secret" "default" "login") | b64dec }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  user: YWRtaW4=
  password: {{ b64enc $password }}
  key: {{ genPrivateKey "ecdsa" | b64enc }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ . }}
  template:
    metadata:
      annotations: {checksum: "{{ sha256sum $password }}"}
`

// renderAndStore returns what the next render would be given, and how often the templates were executed.
func renderAndStore(t *testing.T, earlier generated.Earlier, replicas int) (next generated.Earlier, executions int) {
	t.Helper()
	result := generated.Render(generated.Request{
		Namespace: "default", Earlier: earlier, Keeps: true, Secrets: &redact.Set{},
		Render: func(funcs engine.Funcs) engine.Output {
			executions++
			var text strings.Builder
			if err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Funcs(funcs()).Parse(chart)).Execute(&text, replicas); err != nil {
				t.Fatal(err)
			}
			return engine.Output{Objects: fntest.Objects(t, text.String())}
		},
	})
	if len(result.Findings) > 0 {
		t.Fatal(result.Findings)
	}
	r := record.Record{Release: "shop", Salt: result.Salt, Inputs: result.Inputs, Draws: result.Draws}
	for i, o := range result.Objects {
		o = o.WithAnnotation(object.OriginAnnotation, o.Kind()+"/"+o.Name())
		entry := record.Describe(o)
		entry.Generated = result.Generated[i]
		r.Objects, next.Objects = append(r.Objects, entry), append(next.Objects, o)
	}
	item, err := r.Object()
	if err != nil {
		t.Fatal(err)
	}
	records, _ := record.Find([]*object.Object{item})
	next.Record = records.Release("shop")
	return next, executions
}

func TestARerunExecutesTheTemplatesOnce(t *testing.T) {
	stored, _ := renderAndStore(t, generated.Earlier{}, 1)
	for replicas, want := range map[int]int{1: 1, 2: 2} {
		next, executions := renderAndStore(t, stored, replicas)
		if executions != want || fntest.Text(t, next.Objects[0]) != fntest.Text(t, stored.Objects[0]) {
			t.Errorf("with %d replicas: %d executions gave\n%s", replicas, executions, fntest.Text(t, next.Objects...))
		}
	}
}
