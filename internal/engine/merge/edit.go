package merge

import (
	"cmp"
	"encoding/base64"
	"errors"
	"regexp"
	"unicode/utf8"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/jsonpatch"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/textedit"
)

// editDirective is the value of $patch that changes a part of a string.
const editDirective = "edit"

func isEdit(patch *node.Node) bool { return patch.Get(PatchDirective).Value() == editDirective }

// edit applies $patch: edit to a field of a map.
func (m *Merger) edit(owner *node.Node, field node.Field, at site) *node.Node {
	base := owner.Get(field.Name)
	inner := &Merger{Options: m.Options}
	inner.Workload = false
	edit, err := textedit.Parse(field.Value.With(PatchDirective, nil))
	if err != nil {
		inner.failWith(err, at)
		m.adopt(inner, at)
		return base
	}
	if at.imported != nil && field.Name == "value" {
		owner = owner.With(field.Name, at.imported)
	}
	text, ok := m.textToEdit(owner, field.Name, edit, at)
	if !ok {
		return base
	}
	edited := inner.editText(text, edit, at)
	m.adopt(inner, at)
	if inner.Problems.Failed() || edited == text {
		return base
	}
	if m.isEncoded(at.path) {
		edited = base64.StdEncoding.EncodeToString([]byte(edited))
	}
	result := node.NewString(edited).At(at.line)
	if !base.Absent() {
		result = base.WithText(edited)
	}
	if m.Object.IsSecret() {
		m.record(base, result, at)
	}
	return result
}

func (m *Merger) isEncoded(path change.Path) bool {
	return len(path) == 2 && (m.Object.IsSecret() && path[0].Name == "data" || m.Object.Kind == "ConfigMap" && path[0].Name == "binaryData")
}

// textToEdit returns the decoded text of a field, unless there is nothing to do or an error.
func (m *Merger) textToEdit(owner *node.Node, name string, edit textedit.Edit, at site) (text string, ok bool) {
	switch base := owner.Get(name); {
	case base.Absent() && name == "value" && !owner.Get("valueFrom").Absent():
		m.fail(at, "there is no text to edit: the value comes from valueFrom").Hint = "edit it where it comes from, or leave this container out"
	case base.Absent() && (edit.Operation == textedit.Merge || edit.Operation == textedit.Replace):
		m.fail(at, "there is no string %q to edit", name).Hint = "the keys there are: " + listOrNone(diag.ByNearness(name, change.Mask(m.Object, at.path[:len(at.path)-1], owner).Names()))
	case base.Absent():
		return "", true
	case !base.Is(node.String):
		m.fail(at, "$patch: edit needs a string, but the object has %s", base.Kind).Hint = "patch it without the edit"
	case base.IsEncrypted():
		m.fail(at, "this text is encrypted with sops, and cannot be edited").Hint = "change it with the sops command"
	case m.IfAbsent && edit.Operation != textedit.Merge:
	case m.isEncoded(at.path):
		decoded, err := base64.StdEncoding.DecodeString(base.Text)
		if err == nil {
			return string(decoded), true
		}
		m.fail(at, "the value is not base64, and so has no text to edit").Hint = "if it is a placeholder, give that a value under variables"
	default:
		return base.Text, true
	}
	return "", false
}

func (m *Merger) editText(text string, edit textedit.Edit, at site) string {
	if edit.Operation == textedit.Merge {
		return m.mergeText(text, edit.Argument.KeysAsSpelled(), at)
	}
	if !utf8.ValidString(text) {
		m.fail(at, "the value is not UTF-8 text, and cannot be edited").Hint = "replace it whole"
		return text
	}
	edited, parts, err := edit.Apply(text, m.Usage)
	m.failWith(err, at)
	for _, part := range parts {
		m.record(part.Before, part.After, at.item(part.Name, nil, edit.Argument))
		if edit.Operation == textedit.Remove {
			present := func() []string { return edit.ItemsOf(text) }
			m.Searches = append(m.Searches, Search{Kind: ValueOfList, Part: edit.Argument, Wanted: part.Name, Found: part.Before != nil, Path: at.path, Present: present})
		}
	}
	return edited
}

func (m *Merger) mergeText(text string, patch *node.Node, at site) string {
	document, err := textedit.ParseDocument(text, m.Usage)
	if err != nil {
		problem := diag.From(err, diag.Position{})[0]
		m.failWith(diag.Errorf(diag.Position{}, "the text is not one YAML or JSON document: on its line %d, %w", max(1, problem.Line), problem.Unwrap()).
			WithHint("edit other text with replace, append or prepend"), at)
		return text
	}
	for _, warning := range document.Warnings {
		m.report(at, diag.Warning, "on line %d of the text, %s", warning.Line, warning.Message)
	}
	var merged *node.Node
	switch inside := (site{place: at.place.InText(), path: at.path, operator: at.operator, line: at.line, muted: at.muted}); {
	case patch.Is(node.List):
		merged = m.applyOperations(cmp.Or(document.Root, node.NewMap()), patch, inside)
	case document.Root.Is(node.List):
		m.fail(at, "the text is a list, and the patch a map").Hint = "write merge as a list of JSON operations"
	default:
		merged = m.mergeMap(document.Root, patch, inside)
	}
	if m.Problems.Failed() || merged == document.Root {
		return text
	}
	if merged == nil || merged.IsScalar() {
		m.fail(at, "the edit leaves no map or list of the text").Hint = "to remove or replace the whole string, write null or the new string"
		return text
	}
	return document.With(merged)
}

func (m *Merger) applyOperations(root, list *node.Node, at site) *node.Node {
	operations, problems := jsonpatch.Parse(list, "")
	m.Problems = append(m.Problems, problems...)
	if m.IfAbsent {
		m.fail(at, "ifAbsent is for merge patches, and this edit is a JSON patch")
	}
	if m.Problems.Failed() {
		return nil
	}
	patched, changes, err := operations.Apply(root, jsonpatch.Options{
		Object: m.Object, Place: at.place, Path: at.path, CreateParents: m.CreateParents, Growth: &m.Usage.Growth,
		Overwrote: func(_ int, made change.Change) { m.CheckAdd(made) },
	})
	m.Problems = append(m.Problems, diag.From(err, diag.Position{})...)
	if !at.muted {
		m.Changes = append(m.Changes, changes...)
	}
	return patched
}

func (m *Merger) failWith(err error, at site) {
	for _, problem := range diag.From(err, diag.Position{Line: at.line}) {
		problem.Field = at.path.String()
		m.Problems = append(m.Problems, problem)
	}
}

// adopt copies the changes and problems of a text edit. In a Secret even the keys and lines of the text are secret, so
// only the position of each problem in the patch is kept.
func (m *Merger) adopt(inner *Merger, at site) {
	m.UsedRules = append(m.UsedRules, inner.UsedRules...)
	if !m.Object.IsSecret() {
		m.Changes, m.Lists = append(m.Changes, inner.Changes...), append(m.Lists, inner.Lists...)
		m.Searches, m.Problems = append(m.Searches, inner.Searches...), append(m.Problems, inner.Problems...)
		return
	}
	for _, problem := range inner.Problems {
		if !errors.Is(problem, limit.ErrExceeded) {
			problem = diag.Diagnostic{Severity: problem.Severity, Position: problem.Position, Message: withoutArguments(problem.Kind), Hint: secretHint}
		}
		problem.Field = at.path.String()
		m.Problems = append(m.Problems, problem)
	}
	for _, search := range inner.Searches {
		if search.Kind != PossibleTypo {
			m.Searches = append(m.Searches, Search{Kind: search.Kind, Part: search.Part, Wanted: change.Masked, Found: search.Found, Path: at.path, InSecret: true})
		}
	}
}

const secretHint = "a Secret's text is not shown; to see the details, try the edit on a ConfigMap"

var formatVerb = regexp.MustCompile(`%[a-z]`)

// withoutArguments returns a message's format with ... in the place of each argument.
func withoutArguments(format string) string {
	return "in the edit: " + formatVerb.ReplaceAllString(format, "...")
}
