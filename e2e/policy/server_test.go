package policy_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/e2e/harness"
)

// checkAccepted fails unless the API server takes each object with the policy. One that server-side apply never took must pass a plain create.
func checkAccepted(t *testing.T, cluster harness.Cluster, before, after harness.Objects, total *counts) {
	if len(after) == 0 {
		return
	}
	cluster.T = t
	installCRDs(t, cluster, before)
	apply, create := []string{"apply", "--server-side", "--dry-run=server"}, []string{"create", "--dry-run=server"}
	// kubectl prints KIND.GROUP/NAME for each object that the server takes.
	printed := strings.Fields(regexp.MustCompile(`(?m)^(\w+)[^/]*`).ReplaceAllString(send(cluster, apply, after...).Stdout, "$1"))
	for i, o := range after {
		name := strings.ToLower(o.Text("kind")) + "/" + o.Text("metadata", "name")
		if at := slices.Index(printed, name); at >= 0 {
			printed = slices.Delete(printed, at, at+1)
			total.applied++
			continue
		}
		was := send(cluster, apply, before[i])
		if was.Code == 0 {
			t.Errorf("the API server no longer takes %s: %s", o.Key(), send(cluster, apply, o).Stderr)
			continue
		}
		t.Logf("server-side apply refuses %s even without the policy: %.400s", o.Key(), was.Stderr)
		now := send(cluster, create, o)
		if now.Code != 0 {
			t.Errorf("the API server does not create %s either: %s", o.Key(), now.Stderr)
			continue
		}
		total.created++
	}
}

// installCRDs installs, until the test ends, those of a chart's CRDs that it has objects of. Two charts may differ on one CRD.
func installCRDs(t *testing.T, cluster harness.Cluster, objects harness.Objects) {
	for _, crd := range objects {
		isDefined := func(o harness.Object) bool {
			return o.Text("kind") == crd.Text("spec", "names", "kind") && strings.HasPrefix(o.Text("apiVersion"), crd.Text("spec", "group")+"/")
		}
		if crd.Text("kind") != "CustomResourceDefinition" || !slices.ContainsFunc(objects, isDefined) {
			continue
		}
		name := crd.Text("metadata", "name")
		result := send(cluster, []string{"apply", "--server-side"}, crd)
		if result.Code != 0 {
			t.Fatalf("installing %s: %s", name, result.Stderr)
		}
		t.Cleanup(func() { cluster.Must("kubectl", "delete", "customresourcedefinition", name) })
		harness.Eventually(t, name+" to be served", func() (bool, string) {
			listed := cluster.Run("kubectl", "get", name)
			return listed.Code == 0, listed.Stderr
		})
	}
}

// send runs a verb of kubectl on the objects.
func send(cluster harness.Cluster, verb []string, objects ...harness.Object) harness.Result {
	var stream strings.Builder
	for _, o := range objects {
		if err := json.NewEncoder(&stream).Encode(o); err != nil {
			cluster.T.Fatal(err)
		}
	}
	harness.Write(cluster.T, cluster.Dir, map[string]string{"objects.json": stream.String()})
	return cluster.Run("kubectl", slices.Concat(verb, []string{"--output=name", "--filename=objects.json"})...)
}
