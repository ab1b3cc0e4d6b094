package change

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// ShortestSecret is the length from which a text is masked wherever it occurs. A shorter one turns up by chance.
const ShortestSecret = 4

// Secrets are texts to mask wherever they occur, in each spelling that a diff or a message may give them.
type Secrets []string

// NewSecrets takes the texts line by line, since a diff indents each.
func NewSecrets(texts []string) (secrets Secrets) {
	for _, text := range texts {
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(text)))
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) < ShortestSecret {
				continue
			}
			secrets = append(secrets, line, strings.ReplaceAll(line, "'", "''"))
			inJSON, _ := json.Marshal(line) // every string has a JSON form
			for _, quoted := range []string{string(inJSON), strconv.Quote(line), node.NewMarked('"', line).String()} {
				secrets = append(secrets, quoted[1:len(quoted)-1])
			}
		}
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(text string) bool { return text == "" })
}

// Hide masks all that any secret covers. Replacing one after the other would show the rest of one that overlaps another.
func (s Secrets) Hide(text string) string {
	if len(s) == 0 {
		return text
	}
	covered := make([]bool, len(text))
	for _, secret := range s {
		for start := 0; start < len(text); start++ {
			skipped := strings.Index(text[start:], secret[:ShortestSecret])
			if skipped < 0 {
				break
			}
			start += skipped
			end := start
			for end < len(text) && end-start < len(secret) && text[end] == secret[end-start] {
				end++
			}
			// A message cuts a long value short, and the first of its dots may have matched.
			if end-start == len(secret) || strings.HasPrefix(text[end:], "..") {
				copy(covered[start:], slices.Repeat([]bool{true}, end-start))
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !covered[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !covered[i-1] {
			shown.WriteString(Masked)
		}
	}
	return shown.String()
}

// HideIn masks the secrets in diagnostics.
func (s Secrets) HideIn(problems diag.List) diag.List {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		problems[i].Field, problems[i].Message, problems[i].Hint = s.Hide(problem.Field), s.Hide(problem.Message), s.Hide(problem.Hint)
	}
	return problems
}
