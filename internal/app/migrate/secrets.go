package migrate

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// checkSecrets fails if the spec holds a value of a Secret, in a patch or among a chart's values.
func checkSecrets(spec *node.Node, result *render.Result) error {
	names := patchedSecrets(result)
	if result.Diagnostics.Failed() { // then not every patch has been applied
		names = append(names, patchesForSecrets(spec)...)
	}
	for _, input := range append([]*node.Node{spec}, spec.Get("resources").Elements()...) {
		values := input.Get("helm", "values")
		if values == nil {
			continue
		}
		if result.Incomplete {
			return append(result.Diagnostics.Only(diag.Error), diag.Errorf(diag.Position{}, "nothing is written, since the chart's values may hold those of a Secret").
				WithHint("pass --with-secrets to write the PatchSet anyway, and fix it there"))
		}
		names = append(names, textsOf(result).secretValues(values, "the value ")...)
	}
	if names != nil {
		return derive.SecretError(slices.Compact(names))
	}
	return nil
}

func isKnownValue(n *node.Node) bool { return n.IsScalar() && n.Value() != "" && !n.IsUnresolved() }

// patchedSecrets names the Secrets in which an inline patch sets a value.
func patchedSecrets(result *render.Result) (names []string) {
	for _, history := range result.Objects {
		isSecret := func(c change.Change) bool {
			return c.After != nil && c.After.Any(isKnownValue) && !node.Equal(c.After, change.Mask(history.Masked(), c.Path, c.After))
		}
		for _, edit := range history.Edits {
			if edit.Step.Patch != nil && edit.File == edit.Step.At.File && slices.ContainsFunc(edit.Changes, isSecret) {
				names = append(names, history.ID().String())
			}
		}
	}
	return names
}

var (
	secretKind = regexp.MustCompile(`\bkind"?:\s*["']?Secret\b`)
	secretData = regexp.MustCompile(`\b(data|stringData)\b`)
)

// patchesForSecrets names the inline patches that, by their text, are for a Secret's data.
func patchesForSecrets(spec *node.Node) (names []string) {
	for i, patch := range spec.Get("patches").Elements() {
		text := patch.Get("patch").Value()
		if (patch.Get("target", "kind").Value() == "Secret" || secretKind.MatchString(text)) && secretData.MatchString(text) {
			names = append(names, "the patch "+patchName(patch, i))
		}
	}
	return names
}

// texts are the decoded values of the input's Secrets, and the YAML of its other objects.
type texts struct{ secret, public []string }

func textsOf(result *render.Result) (t texts) {
	for _, history := range result.Objects {
		object := history.Upstream
		if !object.IsSecret() {
			t.public = append(t.public, object.Text())
			continue
		}
		root, _ := object.Root(limit.NewUsage()) // the render reports one that cannot be read
		for _, field := range slices.Concat(root.Get("data").Entries(), root.Get("stringData").Entries()) {
			decoded, _ := base64.StdEncoding.DecodeString(field.Value.Value()) // stringData is not encoded
			t.secret = append(t.secret, field.Value.Value(), string(decoded))
		}
	}
	return t
}

// secretValues returns the paths of the values that end up in a Secret.
func (t texts) secretValues(value *node.Node, path string) (paths []string) {
	if value.Is(node.Map) {
		for _, field := range value.Fields {
			paths = append(paths, t.secretValues(field.Value, path+field.Name+".")...)
		}
	} else if value.Any(t.isSecret) {
		paths = append(paths, strings.TrimSuffix(path, "."))
	}
	return paths
}

// isSecret reports whether a scalar is a whole value of a Secret, or has a line that is found only inside one.
func (t texts) isSecret(scalar *node.Node) bool {
	const shortest = 4 // a shorter text is found by chance
	if !scalar.IsScalar() || scalar.Is(node.Bool) || scalar.Value() == "" {
		return false
	}
	if slices.Contains(t.secret, scalar.Value()) {
		return true
	}
	for line := range strings.Lines(scalar.Value()) {
		line = strings.TrimSpace(line)
		has := func(text string) bool { return strings.Contains(text, line) }
		if len(line) >= shortest && slices.ContainsFunc(t.secret, has) && !slices.ContainsFunc(t.public, has) {
			return true
		}
	}
	return false
}
