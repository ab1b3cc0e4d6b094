package variables

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// mark delimits the number that replaces a masked placeholder. It is a private-use character, which
// YAML reads as plain text.
const mark = "\uE000"

var maskedPlaceholder = regexp.MustCompile(mark + `\d+` + mark)

// masked is a document whose placeholders are replaced by tokens, so that their braces do not disturb a YAML parser.
type masked struct {
	text string
	// placeholders and offsets give each token's text and position in the original document.
	placeholders map[string]string
	offsets      map[string]int
}

func mask(document string) masked {
	m := masked{placeholders: map[string]string{}, offsets: map[string]int{}}
	var out strings.Builder
	end := 0
	for line := range strings.Lines(document) {
		end += len(line)
		for start := strings.Index(line, "${"); start >= 0; start = strings.Index(line, "${") {
			placeholder, err := leadingPlaceholder(line[start:])
			if err != nil {
				placeholder = "${"
			}
			token := mark + strconv.Itoa(len(m.offsets)) + mark
			m.placeholders[token], m.offsets[token] = placeholder, end-len(line)+start
			out.WriteString(line[:start] + token)
			line = line[start+len(placeholder):]
		}
		out.WriteString(line)
	}
	m.text = out.String()
	return m
}

// parse returns a document without a root if the text is not YAML.
func (m masked) parse(at diag.Position) node.Parsed {
	document, _ := node.Parse(m.text, at, limit.NewUsage()) // the original has already counted toward the limits
	return document
}

// ParseAround parses a document that is valid YAML except for its placeholders, such as {replicas: ${N}},
// and leaves them in the tree as text. If it has other syntax errors, the result has no root.
func ParseAround(text string, at diag.Position) node.Parsed {
	m := mask(text)
	document := m.parse(at)
	document.Root = document.Root.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		if !strings.Contains(scalar.Text, mark) {
			return scalar
		}
		return scalar.Respelled(maskedPlaceholder.ReplaceAllStringFunc(scalar.Text, func(token string) string { return m.placeholders[token] }))
	})
	return document
}

// commentedPlaceholders returns the offsets of the placeholders that are in YAML comments. It takes a
// parser to tell, because a # in a block scalar or in quotes starts no comment.
func commentedPlaceholders(document string) map[int]bool {
	if !strings.Contains(document, "#") {
		return nil
	}
	m := mask(document)
	root := m.parse(diag.Position{}).Root
	if root == nil {
		return nil
	}
	root.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		for _, token := range maskedPlaceholder.FindAllString(scalar.Text, -1) {
			delete(m.offsets, token)
		}
		return scalar
	})
	commented := map[int]bool{}
	for _, offset := range m.offsets {
		commented[offset] = true
	}
	return commented
}
