// Package patch applies merge, strategic and JSON patches to immutable trees.
// Whatever a patch does not name is shared with the input, comments and all.
package patch

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lastmile-fn/lastmile/internal/fn/redact"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// Target is what a patch is applied to.
type Target struct {
	Node *yamlnode.Node
	// Path is where Node is in its object. Errors carry paths that start with it.
	Path yamlnode.Path
	// Secret keeps values out of errors.
	Secret bool
}

func (t Target) child(segment string) Target {
	yamlnode.IndexKeys(t.Node)
	return Target{yamlnode.Get(t.Node, segment), t.Path.Child(segment), t.Secret}
}

// item returns the target for a node at an index of this list, which may be past its end.
func (t Target) item(index int, n *yamlnode.Node) Target {
	return Target{n, t.Path.Index(index), t.Secret}
}

// field returns the name of the field that holds the target, or "".
func (t Target) field() string {
	if len(t.Path) == 0 {
		return ""
	}
	return t.Path[len(t.Path)-1]
}

// show writes a value for an error. It is never cut short, because the masker
// would not know the first half of a secret.
func (t Target) show(value *yamlnode.Node) string {
	const longest = 400
	if t.Secret {
		return redact.Placeholder
	}
	if text := yamlnode.JSON(value); len(text) <= longest {
		return string(text)
	}
	return yamlnode.Describe(value) + " too long to show"
}

// Errorf returns an Error about the target.
func (t Target) Errorf(format string, args ...any) error {
	return &Error{t.Path, fmt.Sprintf(format, args...)}
}

// Error is a patch that does not fit its target.
type Error struct {
	Path    yamlnode.Path
	Message string
}

func (e *Error) Error() string { return strings.TrimPrefix(e.Path.String()+": "+e.Message, ": ") }

// Clean returns a patch body without the comments and flow style of the config
// that it was written in, so that they do not turn up in objects.
func Clean(body *yamlnode.Node) *yamlnode.Node {
	if body == nil {
		return nil
	}
	clean := &yamlnode.Node{Kind: body.Kind, Tag: body.Tag, Value: body.Value, Style: body.Style &^ yaml.FlowStyle}
	for _, child := range body.Content {
		clean.Content = append(clean.Content, Clean(child))
	}
	return clean
}
