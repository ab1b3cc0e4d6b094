package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// ImportedVariable is a variable that a container gets by envFrom. An entry of env with its name would hide it.
type ImportedVariable struct {
	Source *manifest.Object
	// Key is the variable's name without the prefix of the envFrom entry.
	Key   string
	Value *node.Node
	// ambiguous is true if several objects of the input could be the source.
	ambiguous bool
}

// imported returns the variable that an envFrom list gives under a name, as far as the input shows, or nil.
func (m *Merger) imported(name string, at site) *ImportedVariable {
	if m.FindEnvSources == nil {
		return nil
	}
	for _, entry := range slices.Backward(at.envFrom.Elements()) { // the last source wins
		key, hasPrefix := strings.CutPrefix(name, entry.Get("prefix").Value())
		if !hasPrefix {
			continue
		}
		source := manifest.ID{Kind: "ConfigMap", Namespace: m.Object.Namespace, Name: entry.Get("configMapRef", "name").Value()}
		if secret := entry.Get("secretRef"); secret != nil {
			source.Kind, source.Name = "Secret", secret.Get("name").Value()
		}
		candidates := m.FindEnvSources(source)
		for _, object := range candidates {
			root, err := object.Root(m.Usage)
			m.Problems = append(m.Problems, diag.From(err, diag.Position{})...)
			for _, section := range []string{"stringData", "data"} {
				if value := root.Get(section, key); value != nil {
					return &ImportedVariable{Source: object, Key: key, Value: value, ambiguous: len(candidates) > 1}
				}
			}
		}
	}
	return nil
}

// withImportedValue prepares to add an item to env. It returns the site with the value that an edit starts
// from, and false if the item is not to be added.
func (m *Merger) withImportedValue(item *node.Node, at site) (site, bool) {
	if variable := m.Defaults.Get("env").ItemWith("name", nameOf(item)); variable != nil && isEdit(item.Get("value")) {
		return m.withInheritedValue(variable, at)
	}
	if at.envFrom == nil || !m.IfAbsent && !isEdit(item.Get("value")) {
		return at, true
	}
	variable := m.imported(nameOf(item), at)
	switch {
	case variable == nil:
		return at, true
	case m.IfAbsent:
		return at, false
	case variable.Source.IsSecret():
		m.fail(at, "there is no text to edit: the value comes by envFrom from %s", variable.Source).
			Hint = "edit it in the Secret, or extend it without a copy: value: \"$(" + nameOf(item) + "),MORE\""
		return at, false
	case variable.ambiguous:
		m.fail(at, "the value comes by envFrom from the ConfigMap %q, which the input has in several namespaces", variable.Source.Name).
			Hint = "give this object its namespace in an earlier patch"
		return at, false
	}
	m.Imports = append(m.Imports, *variable)
	at.imported = node.NewString(escapeReferences(variable.Value.Value())).At(at.line)
	return at, true
}

var expandedDollars = regexp.MustCompile(`\$+[$(]`)

// escapeReferences keeps the meaning of a ConfigMap's value in env, where Kubernetes expands $(NAME) and $$.
func escapeReferences(text string) string {
	return expandedDollars.ReplaceAllStringFunc(text, func(found string) string { return strings.ReplaceAll(found, "$", "$$") })
}
