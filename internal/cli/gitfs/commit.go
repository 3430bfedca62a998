package gitfs

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lastmile-fn/lastmile/internal/cli/output"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
)

// Commit is the files of a commit, by their paths from the top of the work tree.
// It follows links that stay in the commit. It is safe for concurrent use.
type Commit struct {
	// ID is the commit's hash.
	ID string

	top     string
	entries map[string]*entry

	// One `git cat-file --batch` answers every request for a file's content.
	mutex    sync.Mutex
	catFile  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func openCommit(ctx context.Context, r repository, id string) (*Commit, error) {
	listing, err := r.output(ctx, "ls-tree", "-r", "-t", "-z", id)
	if err != nil {
		return nil, err
	}
	c := &Commit{ID: id, top: r.dir, entries: parseTree(listing), catFile: r.command(ctx, "cat-file", "--batch")}
	c.requests, err = c.catFile.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := c.catFile.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.answers = bufio.NewReader(answers)
	return c, c.catFile.Start()
}

// parseTree reads the output of ls-tree, which lists each folder before its content. A submodule is an empty folder.
func parseTree(listing string) map[string]*entry {
	modes := map[string]fs.FileMode{"040000": fs.ModeDir, "160000": fs.ModeDir, "120000": fs.ModeSymlink}
	entries := map[string]*entry{".": {name: ".", mode: fs.ModeDir}}
	for line := range strings.SplitSeq(listing, "\x00") {
		header, name, _ := strings.Cut(line, "\t")
		fields := strings.Fields(header) // mode, type, hash
		parent := entries[path.Dir(name)]
		if len(fields) != 3 || parent == nil {
			continue
		}
		entries[name] = &entry{name: path.Base(name), mode: modes[fields[0]], hash: fields[2]}
		parent.children = append(parent.children, entries[name])
	}
	return entries
}

// Close ends the git process.
func (c *Commit) Close() error { return errors.Join(c.requests.Close(), c.catFile.Wait()) }

// PathOf returns the path in the commit of a folder on disk, which need not exist.
func (c *Commit) PathOf(dir string) (string, error) {
	relative, err := filepath.Rel(output.RealPath(c.top), output.RealPath(dir))
	if err != nil || !filepath.IsLocal(relative) {
		return "", fmt.Errorf("%s is outside the package's Git work tree", dir)
	}
	return filepath.ToSlash(relative), nil
}

// Open implements fs.FS.
func (c *Commit) Open(name string) (fs.File, error) {
	found, err := c.find(name)
	if err != nil {
		return nil, err
	}
	opened := &file{entry: *found}
	opened.name = path.Base(name)
	if found.IsDir() {
		opened.unread = slices.Clone(found.children)
		return opened, nil
	}
	content, err := c.readBlob(found.hash)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: err}
	}
	opened.Reset(content)
	return opened, nil
}

// find returns the entry of a file or a folder, after following the links on the way to it.
func (c *Commit) find(name string) (*entry, error) {
	const mostLinks = 40
	fail := func(err error) (*entry, error) { return nil, &fs.PathError{Op: "open", Path: name, Err: err} }
	if !fs.ValidPath(name) {
		return fail(fs.ErrInvalid)
	}
	resolved, rest, links := ".", strings.Split(name, "/"), 0
	for len(rest) > 0 {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		found := c.entries[next]
		if found == nil {
			return fail(fs.ErrNotExist)
		}
		if found.mode != fs.ModeSymlink {
			resolved = next
			continue
		}
		target, err := c.readBlob(found.hash)
		if err != nil {
			return fail(err)
		}
		links++
		if links > mostLinks || path.IsAbs(string(target)) {
			return fail(errors.New("a link loops or leads outside the repository"))
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return c.entries[resolved], nil
}

func (c *Commit) readBlob(hash string) ([]byte, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, err := fmt.Fprintln(c.requests, hash); err != nil {
		return nil, err
	}
	header, err := c.answers.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int
	if _, err := fmt.Sscanf(header, hash+" blob %d", &size); err != nil {
		return nil, fmt.Errorf("git cat-file: %s", strings.TrimSpace(header))
	}
	if size > object.MaxInputBytes {
		_, err := c.answers.Discard(size + 1)
		return nil, errors.Join(fmt.Errorf("it is larger than the limit of %d MiB", object.MaxInputBytes>>20), err)
	}
	content := make([]byte, size+1) // a line break follows it
	_, err = io.ReadFull(c.answers, content)
	return content[:size], err
}
