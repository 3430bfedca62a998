package output

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

func lock(t *testing.T, dir string) *Folder {
	t.Helper()
	folder, err := Lock(dir)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

// interrupt leaves a folder as a process does that dies after staging a plan and moving some of its files.
// With a negative number it dies before the write is committed.
func interrupt(t *testing.T, dir string, plan Plan, moves int) {
	t.Helper()
	dying := lock(t, dir)
	failures := []error{dying.Prepare(plan)}
	if moves >= 0 {
		failures = append(failures, dying.root.Rename(draftName, journalName))
	}
	for i := range moves {
		failures = append(failures, dying.root.Rename(dying.prepared.staged(i), dying.prepared[i].Path))
	}
	dying.prepared = nil
	if err := errors.Join(append(failures, dying.Close())...); err != nil {
		t.Fatal(err)
	}
}

func TestAnInterruptedWriteIsEndedAndOverwritesNothingThatChangedSince(t *testing.T) {
	type files = map[string]string
	old, updated := files{"a": "old", "b": "old", "gone/d": "old"}, files{"a": "new", "b": "new", "made/c": "new"}
	plan := Plan{Write: []File{{Path: "a", Data: []byte("new")}, {Path: "b", Data: []byte("new")}, {Path: "made/c", Data: []byte("new")}}, Remove: []string{"gone/d"}}
	for name, c := range map[string]struct {
		moves       int
		edits, base files
		skipped     []string
	}{
		"before the commit":             {moves: -1, base: old},
		"after the commit":              {moves: 0, base: updated},
		"between renames":               {moves: 1, base: updated},
		"an edit before any move":       {moves: 0, edits: files{"b": "mine"}, base: old},
		"the moved file is restored":    {moves: 1, edits: files{"a": "old"}, base: old},
		"an edit of the moved file":     {moves: 1, edits: files{"a": "mine"}, base: updated, skipped: []string{"a"}},
		"an edit of a file to write":    {moves: 1, edits: files{"b": "mine"}, base: updated, skipped: []string{"b"}},
		"an edit of a file to remove":   {moves: 1, edits: files{"gone/d": "mine"}, base: updated, skipped: []string{"gone/d"}},
		"a new file where one is to be": {moves: 1, edits: files{"made/c": "mine"}, base: updated, skipped: []string{"made/c"}},
	} {
		dir := fntest.Folder(t, old)
		interrupt(t, dir, plan, c.moves)
		fntest.Write(t, dir, c.edits)
		next := lock(t, dir)
		want := maps.Clone(c.base)
		maps.Copy(want, c.edits)
		err := next.Close()
		if got := fntest.Snapshot(t, dir); err != nil || !maps.Equal(got, want) || !slices.Equal(next.Skipped, c.skipped) {
			t.Errorf("%s: got %q, skipped %q, %v", name, got, next.Skipped, err)
		}
	}
}

func TestAFileThatChangedAfterItWasReadIsNotOverwritten(t *testing.T) {
	stored, err := Parse("a.yaml", []byte("kind: A\n"))
	if err != nil {
		t.Fatal(err)
	}
	patched := stored[0].WithField(yamlnode.Path{"added"}, yamlnode.Bool(true))
	const edited = "a.yaml changed while lastmile was running; run the command again"
	for _, c := range []struct {
		stored, wanted []*object.Object
		want           string
	}{
		{stored, []*object.Object{patched}, edited},
		{stored, nil, edited},
		{nil, stored, "a.yaml would be overwritten, and it is not among the items; move it away, or choose another path"},
	} {
		files := map[string]string{"a.yaml": "kind: Edited\n"}
		dir := fntest.Folder(t, files)
		folder := lock(t, dir)
		plan, err := Changes(c.stored, c.wanted)
		err = errors.Join(err, folder.Apply(plan), folder.Close())
		if got := fntest.Snapshot(t, dir); err == nil || err.Error() != "nothing was written: "+c.want || !maps.Equal(got, files) {
			t.Errorf("got %v, and %q", err, got)
		}
	}
}

func TestVerifySeesAnEditAfterPrepare(t *testing.T) {
	dir := fntest.Folder(t, map[string]string{"a": "old"})
	folder := lock(t, dir)
	if err := errors.Join(folder.Prepare(Plan{Write: []File{{Path: "a", Data: []byte("new")}}}), folder.Verify()); err != nil {
		t.Fatal(err)
	}
	mine := map[string]string{"a": "mine"}
	fntest.Write(t, dir, mine)
	refusal, err := folder.Verify(), folder.Close()
	if got := fntest.Snapshot(t, dir); refusal == nil || err != nil || !maps.Equal(got, mine) {
		t.Errorf("got %v, %v and %q", refusal, err, got)
	}
}

func TestNoWriteLeavesTheFolderAndARefusedOneWritesNothing(t *testing.T) {
	before := map[string]string{"outside/file": "theirs", "package/a": "old", "package/folder/x": ""}
	top := fntest.Folder(t, before)
	if err := errors.Join(os.Symlink("../outside", filepath.Join(top, "package/dir")), os.Symlink("../outside/file", filepath.Join(top, "package/link"))); err != nil {
		t.Skip("no symbolic links:", err)
	}
	folder := lock(t, filepath.Join(top, "package"))
	defer folder.Close()
	for _, target := range []string{"../outside/file", "dir/file", "dir/new", "link", "folder", "a/beneath-a-file"} {
		err := folder.Apply(Plan{Write: []File{{Path: "a", Data: []byte("new")}, {Path: target, Data: []byte("new")}}})
		if got := fntest.Snapshot(t, top); err == nil || !strings.HasPrefix(err.Error(), "nothing was written: ") || !maps.Equal(got, before) {
			t.Errorf("%s: %v, and the files are %q", target, err, got)
		}
	}
}

func TestAChangedHandWrittenFileKeepsItsForm(t *testing.T) {
	const untouched = "kind: A\nlist:\n  - &x wide # why\n  - *x\n"
	for name, c := range map[string]struct{ before, after string }{
		"a.yaml": {untouched + "---\nkind: B\n", untouched + "---\nkind: B\nadded: \"yes\"\n"},
		"a.json": {`{"kind": "B"}`, `{"kind": "B","added": "yes"}` + "\n"},
	} {
		stored, err := Parse(name, []byte(c.before))
		if err != nil {
			t.Fatal(err)
		}
		last := len(stored) - 1
		plan, err := Changes(stored, append(stored[:last:last], stored[last].WithField(yamlnode.Path{"added"}, yamlnode.String("yes"))))
		if err != nil || len(plan.Write) != 1 || string(plan.Write[0].Data) != c.after {
			t.Errorf("%s: got %v, %v", name, plan, err)
		}
	}
}

func TestAFileWhoseNameChangesCaseIsNotLost(t *testing.T) {
	dir := fntest.Folder(t, map[string]string{"A": "old"})
	folder := lock(t, dir)
	defer folder.Close()
	err := folder.Apply(Plan{Write: []File{{Path: "a", Data: []byte("new")}}, Remove: []string{"A"}})
	if got := slices.Collect(maps.Values(fntest.Snapshot(t, dir))); err != nil || !slices.Equal(got, []string{"new"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestARewrittenFileKeepsItsMode(t *testing.T) {
	dir := fntest.Folder(t, map[string]string{"a": "old"})
	folder := lock(t, dir)
	defer folder.Close()
	if err := errors.Join(os.Chmod(filepath.Join(dir, "a"), 0o600), folder.Apply(Plan{Write: []File{{Path: "a", Data: []byte("new")}}})); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(filepath.Join(dir, "a")); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestThePlanOfASubfolderOverwritesNothingThatChangedSinceItWasRead(t *testing.T) {
	own := Plan{Write: []File{{Path: "a", Data: []byte("new")}}, Remove: []string{"b"}, expected: map[string]string{"a": digest([]byte("old"))}}
	var whole Plan
	whole.AddBeneath("sub", own)
	for was, want := range map[string]map[string]string{"old": {"sub/a": "new"}, "mine": {"sub/a": "mine", "sub/b": "old"}} {
		dir := fntest.Folder(t, map[string]string{"sub/a": was, "sub/b": "old"})
		folder := lock(t, dir)
		err := errors.Join(folder.Apply(whole), folder.Close())
		if got := fntest.Snapshot(t, dir); !maps.Equal(got, want) || (err == nil) != (was == "old") {
			t.Errorf("%s: got %q, %v", was, got, err)
		}
	}
}
