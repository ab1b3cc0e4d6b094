package workspace

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// Kustomize's output has no trace of the lines that it came from. So a line of a built object is looked for by its path:
// in the document that the object was built from, and in the patches that select it.

// baseOf returns the document that became an object. Its name may have got a prefix and a suffix since.
func baseOf(id manifest.ID, documents []node.Parsed, file string) node.Parsed {
	base, longest := node.Parsed{Start: diag.Position{File: file, Line: 1}}, -1
	for _, document := range documents {
		written, length := manifest.Describe(document.Root), 0
		if strings.Contains(id.Name, written.Name) {
			length = 2 * len(written.Name)
		}
		if written.Namespace == id.Namespace {
			length++
		}
		if written.Kind == id.Kind && length > longest {
			base, longest = document, length
		}
	}
	return base
}

// patchesFor returns the patches that may select an object, the last to apply first.
func (g *graph) patchesFor(a *applied, id manifest.ID) []node.Parsed {
	names := []string{id.Name, a.base.Root.Get("metadata", "name").Value()}
	patches := g.patchesIn(a.by.base.Root.Get("spec"), a.by.file, id.Kind, names)
	for _, file := range a.by.files {
		if tree.IsKustomizationName(path.Base(file)) {
			for _, document := range g.documentsOf(file) {
				patches = append(patches, g.patchesIn(document.Root, file, id.Kind, names)...)
			}
		}
	}
	return patches
}

func (g *graph) patchesIn(kustomization *node.Node, file, kind string, names []string) []node.Parsed {
	entries := slices.Concat(kustomization.Get("patchesStrategicMerge").Elements(), kustomization.Get("patches").Elements(),
		kustomization.Get("patchesJson6902").Elements())
	var patches []node.Parsed
	for _, entry := range slices.Backward(entries) {
		var documents []node.Parsed
		if text := entry.Get("patch"); text.Is(node.String) {
			documents, _ = manifest.InlineTrees(text.Text, diag.Position{File: file, Line: text.TextLine()}, limit.NewUsage()) // kustomize has read it
		} else if entry.IsScalar() {
			documents = g.documentsOf(path.Join(path.Dir(file), entry.Value()))
		} else {
			documents = g.documentsOf(path.Join(path.Dir(file), entry.Get("path").Value()))
		}
		for _, document := range documents {
			wantedKind, wantedName := entry.Get("target", "kind"), entry.Get("target", "name")
			if entry.Get("target").Absent() {
				wantedKind, wantedName = document.Root.Get("kind"), document.Root.Get("metadata", "name")
			}
			if matchesAny(wantedKind.Value(), kind) && matchesAny(wantedName.Value(), names...) {
				patches = append(patches, document)
			}
		}
	}
	return patches
}

// matchesAny matches as a kustomize target does.
func matchesAny(pattern string, texts ...string) bool {
	expression, err := regexp.Compile("^(?:" + pattern + ")$")
	return pattern == "" || slices.Contains(texts, pattern) || err == nil && slices.ContainsFunc(texts, expression.MatchString)
}

// patchFiles returns the files that have a patch for the object.
func (a *applied) patchFiles() []string {
	var files []string
	for _, patch := range a.patches() {
		files = append(files, patch.Start.File)
	}
	return files
}

// step is a field or an item, with the line on which it starts.
type step struct {
	name        string
	index, line int
	value       *node.Node
}

func stepsIn(value *node.Node) []step {
	var steps []step
	for _, field := range value.Entries() {
		steps = append(steps, step{name: field.Name, index: -1, line: field.Key.Line(), value: field.Value})
	}
	for i, item := range value.Elements() {
		steps = append(steps, step{index: i, line: item.Line(), value: item})
	}
	return steps
}

// pathTo returns the steps to the outermost value that starts on a line, or else to the text that the line is in.
func pathTo(root *node.Node, line int) []step {
	var last step
	for _, each := range stepsIn(root) {
		if each.line <= line {
			last = each
		}
	}
	if last.value == nil {
		return nil
	}
	if last.line == line {
		return []step{last}
	}
	return append([]step{last}, pathTo(last.value, line)...)
}

// descend follows a path in another version of the tree. It returns the last step that it found, and how many are left.
func descend(from step, path []step) (step, int) {
	for i, wanted := range path {
		steps := stepsIn(from.value)
		found := slices.IndexFunc(steps, func(s step) bool { return wanted.index < 0 && s.name == wanted.name || isSameItem(s, wanted) })
		if found < 0 && wanted.index >= 0 && wanted.index < len(from.value.Elements()) && wanted.value.Get("name").Absent() {
			found = wanted.index
		}
		if found < 0 {
			return from, len(path) - i
		}
		from = steps[found]
	}
	return from, 0
}

func isSameItem(a, b step) bool {
	name := a.value.Get("name")
	return a.index >= 0 && b.index >= 0 && (node.Equal(a.value, b.value) || name != nil && node.Equal(name, b.value.Get("name")))
}

// findInPatch returns where a merge patch or a JSON patch sets the value at a path.
func findInPatch(patch *node.Node, path []step) (step, bool) {
	if patch.Is(node.Map) {
		found, left := descend(step{value: patch}, path)
		return found, left == 0
	}
	for _, operation := range slices.Backward(patch.Elements()) {
		pointer, value := strings.Split(operation.Get("path").Value(), "/")[1:], operation.Field("value")
		fits := len(pointer) <= len(path) && value.Value != nil && operation.Get("op").Value() != "test"
		for i := 0; fits && i < len(pointer); i++ {
			name := strings.NewReplacer("~1", "/", "~0", "~").Replace(pointer[i])
			fits = name == path[i].name || name == strconv.Itoa(path[i].index) ||
				i == len(pointer)-1 && isSameItem(step{value: value.Value}, path[i])
		}
		if !fits {
			continue
		}
		if found, left := descend(step{line: value.Key.Line(), value: value.Value}, path[len(pointer):]); left == 0 {
			return found, true
		}
	}
	return step{}, false
}

// locate translates a position in the built text to the line that a person would edit. Others stay as they are.
func (a *applied) locate(at diag.Position) diag.Position {
	if a == nil || at.File != a.builtName() {
		return at
	}
	path := pathTo(a.Header(), at.Line)
	if at.Line <= 1 || len(path) == 0 {
		return a.base.Start
	}
	last := path[len(path)-1]
	position := func(document node.Parsed, found step) diag.Position {
		if last.line < at.Line && found.value.Is(node.String) { // it is inside a text, such as a patch
			return document.Start.At(found.value.TextLine() + min(at.Line-last.value.TextLine(), strings.Count(strings.TrimSpace(found.value.Text), "\n")))
		}
		return document.Start.At(found.line)
	}
	inBase, left := descend(step{line: a.base.Start.Line, value: a.base.Root}, path)
	if left == 0 && node.Equal(inBase.value, last.value) {
		return position(a.base, inBase)
	}
	for _, patch := range a.patches() {
		if found, sets := findInPatch(patch.Root, path); sets {
			return position(patch, found)
		}
	}
	if left > 0 {
		return a.base.Start.At(inBase.line)
	}
	return position(a.base, inBase)
}

// locateFindings translates all positions of a PatchSet's entry, also those inside messages.
func (a *applied) locateFindings(checked *report.Checked) {
	mention := regexp.MustCompile(regexp.QuoteMeta(a.builtName()) + `(?::(\d+))?`)
	inText := func(text string) string {
		return mention.ReplaceAllStringFunc(text, func(found string) string {
			line, _ := strconv.Atoi(mention.FindStringSubmatch(found)[1]) // without one it is the object's start
			return a.locate(diag.Position{File: a.builtName(), Line: line}).String()
		})
	}
	inList := func(problems diag.List) diag.List {
		problems = slices.Clone(problems)
		for i, problem := range problems {
			problems[i].Position, problems[i].Message, problems[i].Hint = a.locate(problem.Position), inText(problem.Message), inText(problem.Hint)
		}
		return problems
	}
	checked.Diagnostics, checked.Notes, checked.Unchecked = inList(checked.Diagnostics), inList(checked.Notes), inList(checked.Unchecked)
	if upgrade := checked.Upgrade; upgrade != nil {
		upgrade.Diagnostics = inList(upgrade.Diagnostics)
		for i, patch := range upgrade.Patches {
			upgrade.Patches[i].Position, upgrade.Patches[i].Diagnostics = a.locate(patch.Position), inList(patch.Diagnostics)
		}
	}
}
