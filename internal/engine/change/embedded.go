package change

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

var (
	secretKind     = regexp.MustCompile(`\bkind"?: *["']?Secret\b`)
	secretValues   = regexp.MustCompile(`\b(data|stringData)"?:`)
	documentMarker = regexp.MustCompile(`(?m)^---.*\n`)
)

// maskEmbedded masks the Secrets inside another object: in a provider's ConfigMap, or among a HelmRelease's values.
// It returns the value itself if there are none.
func maskEmbedded(path Path, value *node.Node, standIn func(Path, *node.Node) string) *node.Node {
	switch {
	case value.Is(node.Map) && value.Get("kind").Value() == "Secret" && (value.Get("data") != nil || value.Get("stringData") != nil):
		within := path.Item(value.Get("metadata", "name").Value())
		return MaskWith(manifest.ID{Kind: "Secret"}, nil, value, func(inner Path, secret *node.Node) string {
			return standIn(slices.Concat(within, inner), secret)
		})
	case value.Is(node.Map):
		editor := value.Edit()
		for _, field := range value.Fields {
			editor.Set(node.Field{Name: field.Name, Value: maskEmbedded(path.Field(field.Name), field.Value, standIn)})
		}
		return editor.Node()
	case value.Is(node.List):
		items := slices.Clone(value.Items)
		for i, item := range items {
			items[i] = maskEmbedded(path.Item(strconv.Itoa(i)), item, standIn)
		}
		if !slices.Equal(items, value.Items) {
			return value.WithItems(items)
		}
	case value.Is(node.String) && slices.Equal(path, Path{{Name: "binaryData"}, {Name: "components"}}):
		return node.NewString(standIn(path, value)) // a provider's compressed components, which anyone can unpack
	case value.Is(node.String) && mayHoldSecret(value.Text):
		if masked := maskManifests(path, value.Text, standIn); masked != value.Text {
			return node.NewString(masked)
		}
	}
	return value
}

func mayHoldSecret(text string) bool {
	return strings.Contains(text, "Secret") && secretKind.MatchString(text) && secretValues.MatchString(text)
}

// maskManifests rewrites only the documents that hold a Secret. One that may, and is not valid YAML, is hidden whole.
func maskManifests(path Path, text string, standIn func(Path, *node.Node) string) string {
	documents, changed := documentMarker.Split(text, -1), false
	for i, document := range documents {
		if !mayHoldSecret(document) {
			continue
		}
		parsed, err := node.Parse(document, diag.Position{}, limit.NewUsage())
		if err != nil || parsed.Root.IsScalar() {
			documents[i], changed = standIn(path.Item(strconv.Itoa(i)), node.NewString(document))+"\n", true
		} else if masked := maskEmbedded(path, parsed.Root, standIn); masked != parsed.Root {
			documents[i], changed = masked.YAML(), true
		}
	}
	if !changed {
		return text
	}
	return strings.Join(documents, "---\n")
}
