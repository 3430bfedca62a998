package record

import (
	"fmt"
	"slices"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

const (
	// StorageKind is the kind of the stored object, whose name is the RenderHelm config's.
	StorageKind = "StorageRecord"
	// StorageSuffix follows that name in the name of its file, which lies beside the config.
	StorageSuffix = ".output.yaml"
)

// Storage is the spec of a StorageRecord. It tells a render in place, which may not see any output folder,
// that one holds a release's generated values. It has no path, which would differ between machines.
// Users commit it, so a field can be added but never renamed or dropped.
type Storage struct {
	// Environments is sorted. It has "" for a render with no environment.
	Environments []string `json:"environments"`
}

// Lists reports whether an output folder holds the values of this environment.
func (s Storage) Lists(environment string) bool { return slices.Contains(s.Environments, environment) }

// With returns the record with these environments too.
func (s Storage) With(environments ...string) Storage {
	return Storage{slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Environments, environments))))}
}

// Object returns the record of a release as an item, in no file yet.
func (s Storage) Object(release string) (*object.Object, error) {
	spec, err := yamlnode.From(s)
	if err != nil {
		return nil, err
	}
	spec.Content[0].HeadComment = `Output folders hold this release's generated values for these. "" is a render with no environment.`
	return object.NewLocalConfig(StorageKind, release, spec), nil
}

// IsStorage reports whether an item is a StorageRecord.
func IsStorage(item *object.Object) bool { return item.Is(object.Group, StorageKind) }

// ReadStorage returns the record that an item holds.
func ReadStorage(item *object.Object) (Storage, error) {
	var s Storage
	if err := yamlnode.Decode(item.Get("spec"), &s); err != nil || item.APIVersion() != object.APIVersion || len(s.Environments) == 0 {
		return s, fmt.Errorf("%s is damaged or of a later release; restore it from version control, or upgrade lastmile", item)
	}
	return s, nil
}
