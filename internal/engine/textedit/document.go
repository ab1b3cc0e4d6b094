package textedit

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Document is a text that holds YAML or JSON.
type Document struct {
	// Root is nil if the text has only comments. Its keys are as spelled, since an application reads them, not Kubernetes.
	Root     *node.Node
	Warnings diag.List

	text   string
	isJSON bool
}

const byteOrderMark = "\ufeff"

// ParseDocument reads a text that is one map or list. The position of an error is its line in the text.
func ParseDocument(text string, usage *limit.Usage) (Document, error) {
	body := strings.TrimPrefix(text, byteOrderMark)
	d := Document{text: text, isJSON: json.Valid([]byte(body))}
	name := "text.yaml"
	if d.isJSON {
		name = "text.json"
	} else if startsAsJSON.MatchString(body) {
		// It may read as YAML, but the application could not read the YAML that an edit would write.
		return d, invalidJSON(body)
	}
	trees, problems := manifest.Trees(manifest.File{Name: name, Data: body}, usage)
	switch {
	case problems.Failed():
		return d, problems.Only(diag.Error)[0]
	case len(trees) == 0:
		d.isJSON = false
		return d, nil
	case len(trees) > 1:
		return d, diag.Errorf(trees[1].Start, "a second document starts")
	case trees[0].Root.IsScalar():
		return d, diag.Errorf(trees[0].Start, "it reads as %s, not as a map or list", trees[0].Root.Kind)
	}
	root := trees[0].Root
	if !d.isJSON && !strings.HasSuffix(body, "\n") && strings.ContainsAny(body, "|>") {
		root = cmp.Or(parseUnterminated(body, usage), root)
	}
	d.Root, d.Warnings = root.KeysAsSpelled(), problems
	return d, nil
}

var startsAsJSON = regexp.MustCompile(`^[\s\[]*\{\s*"`)

func invalidJSON(text string) error {
	at := diag.Position{Line: 1}
	if syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); found {
		at.Line += strings.Count(text[:syntax.Offset], "\n")
	}
	return diag.Errorf(at, "JSON has a comment, a word without quotes or another mistake")
}

// parseUnterminated reads a text without a final line break as the application will. manifest.Trees adds
// one, which would become part of a block scalar at the end. It returns nil for a text with empty documents.
func parseUnterminated(text string, usage *limit.Usage) *node.Node {
	parsed, err := node.Parse(strings.ReplaceAll(text, "\r\n", "\n"), diag.Position{Line: 1}, usage)
	if err != nil {
		return nil
	}
	return parsed.Root
}

// With returns the text with another root, which shares with the old one all that is unchanged.
func (d Document) With(root *node.Node) string {
	if root == d.Root {
		return d.text
	}
	body, hasMark := strings.CutPrefix(d.text, byteOrderMark)
	edited := strings.ReplaceAll(body, "\r\n", "\n")
	if d.isJSON {
		edited = spliceJSON(edited, d.Root, root)
	} else {
		edited = spliceYAML(edited, d.Root, root)
	}
	if strings.Contains(body, "\r\n") {
		edited = strings.ReplaceAll(edited, "\n", "\r\n")
	}
	if hasMark {
		return byteOrderMark + edited
	}
	return edited
}

// origins returns, for each entry of after, the index of the entry of before that it came from, or -1 for a new one.
func origins(before, after *node.Node) []int {
	var found []int
	named, unchanged := map[string]int{}, map[*node.Node]int{}
	for i, field := range before.Fields {
		named[field.Name] = i + 1
	}
	for _, field := range after.Fields {
		found = append(found, named[field.Name]-1)
	}
	for i, item := range before.Items {
		unchanged[item] = i + 1
	}
	taken := make([]bool, len(before.Items)+1)
	for _, item := range after.Items {
		taken[unchanged[item]] = true
	}
	next := 0
	for _, item := range after.Items {
		origin := unchanged[item] - 1
		// An edited item keeps its line number, which tells it from a new one.
		for i := next; origin < 0 && i < len(before.Items) && !taken[i+1]; i++ {
			if old := before.Items[i]; old.Line() == item.Line() || old.IsScalar() && len(before.Items) == len(after.Items) {
				origin, taken[i+1] = i, true
			}
		}
		found, next = append(found, origin), max(next, origin+1)
	}
	return found
}

// entryAt returns the key, if it has one, and the value of an entry of a map or list.
func entryAt(collection *node.Node, i int) node.Field {
	if collection.Kind == node.Map {
		return collection.Fields[i]
	}
	return node.Field{Value: collection.Items[i]}
}

func sizeOf(collection *node.Node) int { return len(collection.Entries()) + len(collection.Elements()) }
