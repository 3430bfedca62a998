package patch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// MaxCopyBytes is how much the copy operations of one patch may add to a target.
// No API server stores an object of that size.
const MaxCopyBytes = 8 << 20

// Apply returns the target with all operations applied.
func (ops Operations) Apply(target Target) (*yamlnode.Node, error) {
	copyBudget := MaxCopyBytes
	for i, o := range ops {
		patched, err := o.apply(target, &copyBudget)
		if cause, failed := errors.AsType[*Error](err); failed {
			return nil, &Error{cause.Path, fmt.Sprintf("operation %d (%s %s): %s", i, o.op, o.path.Pointer(), cause.Message)}
		}
		target.Node = patched
	}
	return target.Node, nil
}

// apply fails only with an *Error.
func (o operation) apply(root Target, copyBudget *int) (*yamlnode.Node, error) {
	if o.op == "test" {
		return root.Node, o.test(root)
	}
	// The library reads 01 as the index 1, and would remove the whole target.
	if slices.ContainsFunc(slices.Concat(o.path, o.from), isMisspeltIndex) || len(o.path) == 0 {
		if err := o.explain(root); err != nil {
			return nil, err
		}
	}
	if o.op == "copy" {
		source, err := locate(root, o.from, "")
		if err != nil {
			return nil, err
		}
		if !spend(copyBudget, source.Node, len(o.path)) {
			return nil, source.Errorf("the copies pass the limit of %d MiB or of %d levels", MaxCopyBytes>>20, yamlnode.MaxDepth)
		}
		o = operation{op: "add", path: o.path, value: source.Node} // the same by the RFC, and the copy keeps its comments
	}
	patched, err := o.applyWithLibrary(root.Node)
	if err == nil {
		return patched, nil
	}
	if explained := o.explain(root); explained != nil {
		return nil, explained
	}
	return nil, root.Errorf("%v", err)
}

// test does not use the library, which takes a missing field for null and 1.0 for another number than 1.
func (o operation) test(root Target) error {
	found, err := locate(root, o.path, "")
	switch {
	case err != nil || yamlnode.Equal(found.Node, o.value):
		return err
	case root.Secret:
		return found.Errorf("found another value than the test expects; a Secret's values are not shown")
	}
	return found.Errorf("expected %s, found %s", root.show(o.value), root.show(found.Node))
}

func isMisspeltIndex(segment string) bool {
	if segment == "" || !strings.ContainsRune("0+-", rune(segment[0])) {
		return false
	}
	index, err := strconv.Atoi(segment)
	return err == nil && strconv.Itoa(index) != segment
}

// spend takes the size of n out of the budget. It reports false, and stops
// counting, once that is used up or n would lie too deep.
func spend(budget *int, n *yamlnode.Node, depth int) bool {
	const nodeBytes = 16
	*budget -= nodeBytes + len(n.Value)
	if *budget < 0 || depth > yamlnode.MaxDepth {
		return false
	}
	for _, child := range n.Content {
		if !spend(budget, child, depth+1) {
			return false
		}
	}
	return true
}

// applyWithLibrary patches the smallest map or list that holds the operation's
// paths, and folds the result back to restore comments and key order.
func (o operation) applyWithLibrary(root *yamlnode.Node) (*yamlnode.Node, error) {
	// The list around the root gives the empty pointer a parent too.
	wrapped, path, from := yamlnode.List(root), yamlnode.Path{"0"}.Child(o.path...), yamlnode.Path{"0"}.Child(o.from...)
	if !o.hasFrom() {
		from = path
	}
	shared := 0
	for shared < min(len(path), len(from))-1 && path[shared] == from[shared] {
		shared++
	}
	parentPath, parent := path[:shared], yamlnode.Get(wrapped, path[:shared]...)
	if !yamlnode.IsMap(parent) && !yamlnode.IsList(parent) {
		return nil, jsonpatch.ErrMissing
	}
	patched, err := o.patchParent(parent, path[shared:], from[shared:])
	switch {
	case err != nil:
		return nil, err
	case shared == 0:
		return patched.Content[0], nil
	}
	return yamlnode.Set(root, parentPath[1:], patched), nil
}

// patchParent shows the library only those fields of a map that the paths start with.
func (o operation) patchParent(parent *yamlnode.Node, path, from yamlnode.Path) (*yamlnode.Node, error) {
	if yamlnode.IsList(parent) {
		patched, err := o.callLibrary(parent, path, from)
		return yamlnode.Fold(parent, patched), err
	}
	yamlnode.IndexKeys(parent)
	keys, named := slices.Compact([]string{from[0], path[0]}), yamlnode.Map()
	for _, key := range keys {
		if value := yamlnode.Get(parent, key); value != nil {
			named.Content = append(named.Content, yamlnode.String(key), value)
		}
	}
	patched, err := o.callLibrary(named, path, from)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if value := yamlnode.Get(patched, key); value != nil {
			parent = yamlnode.Set(parent, yamlnode.Path{key}, yamlnode.Fold(yamlnode.Get(named, key), value))
		} else {
			parent = yamlnode.Delete(parent, key)
		}
	}
	return parent, nil
}

func (o operation) callLibrary(document *yamlnode.Node, path, from yamlnode.Path) (*yamlnode.Node, error) {
	values := outline{depth: max(len(path), len(from)), source: from}
	request := jsonpatch.Patch{{
		"op": rawJSON(yamlnode.String(o.op)), "path": libraryPointer(path), "from": libraryPointer(from), "value": rawJSON(values.placeholder(o.value)),
	}}
	patched, err := request.ApplyWithOptions(yamlnode.JSON(values.of(document, nil)), &jsonpatch.ApplyOptions{SupportNegativeIndices: false})
	if err != nil {
		return nil, err
	}
	result, err := yamlnode.FromJSON(patched)
	return values.fill(result), err
}

func rawJSON(n *yamlnode.Node) *json.RawMessage { return new(json.RawMessage(yamlnode.JSON(n))) }

func libraryPointer(path yamlnode.Path) *json.RawMessage {
	escaped := make(yamlnode.Path, len(path))
	for i, segment := range path {
		escaped[i] = escapeKey(segment)
	}
	return rawJSON(yamlnode.String(escaped.Pointer()))
}
