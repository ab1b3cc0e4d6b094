package manifest

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Document is what one document of a file held.
type Document struct {
	Start diag.Position
	// Objects has one entry, or the items of a list.
	Objects  []*Object
	Problems diag.List
	// Unparsed is the text of a document that is bad YAML, which variables may yet fix.
	Unparsed string
}

// Trees reads a file of any documents, such as patches. Empty documents are dropped.
func Trees(file File, usage *limit.Usage) ([]node.Parsed, diag.List) {
	at := diag.Position{File: file.Name, Line: 1}
	if !isJSON(file) {
		return InlineTrees(file.Data, at, usage)
	}
	trees, err := parseJSON(file, usage)
	problems := diag.From(err, at)
	for _, tree := range trees {
		problems = append(problems, tree.Warnings...)
	}
	return trees, problems
}

// InlineTrees is Trees for YAML text that starts at the given position.
func InlineTrees(text string, start diag.Position, usage *limit.Usage) ([]node.Parsed, diag.List) {
	chunks, err := chunksOf(File{Name: start.File, Data: text}, start.Line)
	problems := diag.From(err, start)
	var trees []node.Parsed
	for _, each := range chunks {
		tree, err := skimmed(each).parse(usage)
		problems = append(append(problems, diag.From(err, start)...), tree.Warnings...)
		if errors.Is(err, limit.ErrExceeded) {
			break
		}
		if tree.Root != nil {
			trees = append(trees, tree)
		}
	}
	return trees, problems
}

// IsManifestName reports whether a file in a directory is read, by its name.
func IsManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func isJSON(file File) bool { return strings.EqualFold(path.Ext(file.Name), ".json") }

func parseJSON(file File, usage *limit.Usage) ([]node.Parsed, error) {
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	return node.ParseJSON(text, file.Name, usage)
}

func chunksOf(file File, firstLine int) ([]chunk, error) {
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	var chunks []chunk
	for part := range split(text, diag.Position{File: file.Name, Line: firstLine}) {
		if len(chunks) == limit.Documents {
			return nil, diag.Errorf(part.start, "%w", limit.TooManyDocuments())
		}
		chunks = append(chunks, part)
	}
	return chunks, nil
}

// FromTree returns the objects of a parsed document.
func FromTree(tree node.Parsed) Document {
	document := Document{Start: tree.Start, Problems: tree.Warnings}
	if tree.Root == nil {
		return document
	}
	for _, root := range Flatten(tree.Root) {
		object, err := NewObject(root, tree.Start.At(root.Line()))
		if err != nil {
			document.Problems = append(document.Problems, diag.From(err, tree.Start)...)
			continue
		}
		document.Objects = append(document.Objects, object)
	}
	return document
}
