package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/record"
)

// StorageEntry is an environment that a release's StorageRecord is to list.
type StorageEntry struct {
	// Dir is the path of the folder that holds the release's config.
	Dir                  string
	Release, Environment string
}

// Path returns that of the record's file.
func (e StorageEntry) Path() string { return filepath.Join(e.Dir, e.Release+record.StorageSuffix) }

// Write adds the environment to the record, or makes one. It replaces no file that holds anything else.
//
// It takes turns with other writers, but keeps no journal: that would stop the
// renders of other environments, which may be reading the package just then.
func (e StorageEntry) Write() (err error) {
	root, err := os.OpenRoot(e.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unlock, err := lockFolder(root)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	name := e.Release + record.StorageSuffix
	storage, err := readStorage(root, name)
	if err != nil || storage.Lists(e.Environment) {
		return err
	}
	item, err := storage.With(e.Environment).Object(e.Release)
	if err != nil {
		return err
	}
	text, err := format(name, []*object.Object{item})
	if err != nil {
		return err
	}
	const staged = Staging + "-record"
	if err := root.WriteFile(staged, text, 0o666); err != nil {
		return err
	}
	return root.Rename(staged, name)
}

// readStorage returns an empty record for a file that does not exist.
func readStorage(root *os.Root, name string) (record.Storage, error) {
	text, err := root.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return record.Storage{}, nil
	} else if err != nil {
		return record.Storage{}, err
	}
	items, err := Parse(name, text)
	if err != nil {
		return record.Storage{}, err
	}
	if len(items) != 1 || !record.IsStorage(items[0]) {
		return record.Storage{}, fmt.Errorf("the file holds something other than one %s", record.StorageKind)
	}
	return record.ReadStorage(items[0])
}
