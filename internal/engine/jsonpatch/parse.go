// Package jsonpatch applies JSON patches (RFC 6902) to nodes, so that comments and spelling stay.
// It adds the path segment [key=value], and the creation of missing parents on request.
package jsonpatch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Patch is a list of operations.
type Patch []operation

type operation struct {
	op         string
	path, from pointer
	value      *node.Node
	line       int
}

// pointer is a JSON pointer's segments, unescaped.
type pointer []string

// Parse reads the operations of a patch that is a list.
func Parse(list *node.Node, file string) (Patch, diag.List) {
	var patch Patch
	var problems diag.List
	for i, item := range list.Items {
		op, err := parseOperation(item)
		if err != nil {
			problems = append(problems, diag.Errorf(diag.Position{File: file, Line: item.Line()}, "operation %d: %w", i+1, err))
		}
		problems = append(problems, diag.From(item.CheckBareKeys(diag.Position{File: file}), diag.Position{})...)
		patch = append(patch, op)
	}
	return patch, problems
}

func parseOperation(item *node.Node) (op operation, err error) {
	op = operation{op: item.Get("op").Value(), value: item.Get("value"), line: item.Line()}
	switch {
	case item.Get("op") == nil:
		return op, errors.New("it has no op; a patch that is a list is a JSON patch, of items such as {op: add, path: /a, value: 1}")
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, op.op):
		return op, fmt.Errorf("op %q is not one of add, remove, replace, move, copy, test", op.op)
	case op.value == nil && slices.Contains([]string{"add", "replace", "test"}, op.op):
		return op, fmt.Errorf("%s needs a value", op.op)
	}
	op.path, err = pointerField(item, "path")
	if err != nil || op.op != "move" && op.op != "copy" {
		return op, err
	}
	op.from, err = pointerField(item, "from")
	return op, err
}

func pointerField(item *node.Node, field string) (pointer, error) {
	text := item.Get(field)
	if !text.Is(node.String) {
		return nil, fmt.Errorf("%s needs a %s, as a string", item.Get("op").Value(), field)
	}
	return parsePointer(text.Text)
}

func parsePointer(text string) (pointer, error) {
	if text == "" {
		return nil, nil
	}
	if text[0] != '/' {
		return nil, fmt.Errorf("the path %q does not start with /; write it as in /spec/replicas", text)
	}
	if strings.Count(text, "~") != strings.Count(text, "~0")+strings.Count(text, "~1") {
		return nil, fmt.Errorf("the path %q has a lone ~; write ~0 for ~ and ~1 for /", text)
	}
	segments := strings.Split(text[1:], "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(strings.ReplaceAll(segment, "~1", "/"), "~0", "~")
	}
	return segments, nil
}

func escape(segment string) string {
	return strings.ReplaceAll(strings.ReplaceAll(segment, "~", "~0"), "/", "~1")
}

func (p pointer) String() string {
	var text strings.Builder
	for _, segment := range p {
		text.WriteString("/" + escape(segment))
	}
	return text.String()
}

// keyValue reads a segment of the form [key=value].
func keyValue(segment string) (key, value string, ok bool) {
	if !strings.HasPrefix(segment, "[") || !strings.HasSuffix(segment, "]") {
		return "", "", false
	}
	key, value, ok = strings.Cut(segment[1:len(segment)-1], "=")
	return key, value, ok && key != ""
}
