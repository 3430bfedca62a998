// Package chartfiles holds the files of a chart in memory. It reads them from a
// folder or an archive within fixed limits, and hands them to Helm's loader.
package chartfiles

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/lastmile-fn/lastmile/internal/base/parallel"
)

type file = archive.BufferedFile

// Chart is the files of one chart, and its subcharts unpacked.
type Chart struct {
	files []*file
	// subcharts are keyed by their folder beneath charts/.
	subcharts map[string]*Chart
	// described is describe, run once.
	described func() (*chart.Chart, error)
}

func newFile(name string, data []byte) *file {
	return &file{Name: name, Data: bytes.TrimPrefix(data, []byte("\xEF\xBB\xBF"))} // as Helm does
}

// assemble sorts files into a chart and its subcharts by Helm's rules. Helm's
// loader would unpack each nested archive with a budget of its own.
func assemble(files []*file, budget *Budget, depth int) (*Chart, error) {
	if err := CheckDepth(depth); err != nil {
		return nil, err
	}
	c := &Chart{subcharts: map[string]*Chart{}}
	c.described = sync.OnceValues(c.describe)
	nested := map[string][]*file{}
	for _, f := range files {
		beneath, inCharts := strings.CutPrefix(f.Name, "charts/")
		entry, rest, _ := strings.Cut(beneath, "/")
		switch {
		case !inCharts || rest == "" && strings.HasSuffix(entry, ".prov"):
			c.files = append(c.files, f)
		case strings.IndexAny(entry, "_.") != 0:
			nested[entry] = append(nested[entry], &file{Name: rest, Data: f.Data})
		}
	}
	for _, entry := range slices.Sorted(maps.Keys(nested)) {
		var subchart *Chart
		var err error
		folder, packed := strings.CutSuffix(entry, ".tgz")
		if first := nested[entry][0]; packed && first.Name == "" {
			subchart, err = unpack(first.Data, budget, depth+1)
		} else {
			subchart, err = assemble(nested[entry], budget, depth+1)
		}
		if err != nil {
			return nil, within(entry, err)
		}
		c.Add(folder, subchart)
	}
	return c, nil
}

// within names the subchart in an error, unless it is about the whole chart.
func within(entry string, err error) error {
	if isLimit(err) {
		return err
	}
	return fmt.Errorf("charts/%s: %w", entry, err)
}

// Add puts a subchart beneath charts/, in the given folder or one named after it.
func (c *Chart) Add(folder string, subchart *Chart) {
	folder = strings.TrimLeft(strings.NewReplacer("/", "-", `\`, "-").Replace(folder), "_.")
	for folder == "" || c.subcharts[folder] != nil {
		folder += "+"
	}
	c.subcharts[folder] = subchart
}

// Subchart is a chart beneath charts/.
type Subchart struct {
	*Chart
	Name, Version string
}

// Subcharts returns the direct subcharts in the order of their folders.
func (c *Chart) Subcharts() ([]Subchart, error) {
	return parallel.Try(c.folders(), func(folder string) (Subchart, error) {
		described, err := c.subcharts[folder].Describe()
		if err != nil {
			return Subchart{}, within(folder, err)
		}
		return Subchart{c.subcharts[folder], described.Name(), described.Metadata.Version}, nil
	})
}

func (c *Chart) folders() []string { return slices.Sorted(maps.Keys(c.subcharts)) }

// Describe loads only the chart's Metadata and Lock. The caller must not modify the result.
func (c *Chart) Describe() (*chart.Chart, error) { return c.described() }

func (c *Chart) describe() (*chart.Chart, error) {
	return loader.LoadFiles(slices.DeleteFunc(slices.Clone(c.files), func(f *file) bool {
		return !slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, f.Name)
	}))
}

// Load parses the chart and its subcharts, which it orders by name and version.
func (c *Chart) Load() (*chart.Chart, error) {
	const self = ""
	charts, err := parallel.Try(append([]string{self}, c.folders()...), func(folder string) (*chart.Chart, error) {
		if folder == self {
			return loader.LoadFiles(c.files)
		}
		loaded, err := c.subcharts[folder].Load()
		if err != nil {
			return nil, within(folder, err)
		}
		return loaded, nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(charts[1:], func(a, b *chart.Chart) int {
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	charts[0].SetDependencies(charts[1:]...)
	return charts[0], nil
}
