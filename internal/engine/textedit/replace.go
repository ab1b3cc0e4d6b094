package textedit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// replacement is an item of replace. Plain text is held as an expression too.
type replacement struct {
	written, with string
	old           *regexp.Regexp
	isRegex       bool
}

func readReplacements(list *node.Node) ([]replacement, error) {
	if !list.Is(node.List) {
		return nil, diag.Errorf(diag.Position{}, "replace takes a list of {old: TEXT, new: TEXT}")
	}
	replacements := make([]replacement, len(list.Items))
	for i, item := range list.Items {
		old, with, regex := item.Get("old"), item.Get("new"), item.Get("regex")
		hasOthers := len(item.With("old", nil).With("new", nil).With("regex", nil).Entries()) > 0
		if old.Value() == "" || with.Absent() || !with.IsScalar() || hasOthers || regex != nil && !regex.Is(node.Bool) {
			return nil, diag.Errorf(diag.Position{Line: item.Line()}, "an item of replace has the strings old and new, and perhaps regex: true").
				WithHint("put quotes around text with a comma or a colon; to delete the text, write new: \"\"")
		}
		replacements[i] = replacement{written: old.Text, with: with.Text, isRegex: regex.IsTrue()}
		if err := replacements[i].compile(); err != nil {
			return nil, diag.From(err, diag.Position{Line: item.Line()})
		}
	}
	return replacements, nil
}

var groupReference = regexp.MustCompile(`\$\$|\$\{(\w+)\}|\$(\w+)`)

func (r *replacement) compile() (err error) {
	if !r.isRegex {
		r.old, err = regexp.Compile(regexp.QuoteMeta(r.written))
		r.with = strings.ReplaceAll(r.with, "$", "$$")
		return err
	}
	if r.old, err = regexp.Compile(r.written); err != nil {
		return diag.Errorf(diag.Position{}, "old is not a regular expression: %w", err)
	}
	// Go would write nothing for a group that does not exist.
	for _, found := range groupReference.FindAllStringSubmatch(r.with, -1) {
		name := found[1] + found[2]
		if number, err := strconv.Atoi(name); name != "" && r.old.SubexpIndex(name) < 0 && (err != nil || number > r.old.NumSubexp()) {
			return diag.Errorf(diag.Position{}, "old has no group for %s in new; write ${1} for a group, and $$ for a dollar sign", found[0])
		}
	}
	return nil
}

func (e Edit) replace(text string, usage *limit.Usage) (string, []Part, error) {
	var parts []Part
	most := int64(len(text)) + usage.Growth.Left()
	for _, r := range e.replacements {
		matches := r.old.FindAllStringSubmatchIndex(text, limit.Values)
		switch {
		case matches == nil:
			return "", nil, r.missing(text)
		case len(matches) == limit.Values:
			return "", nil, limit.Exceeded("what replace matches is", limit.Values, "places")
		case r.largestSize(text, matches) > most:
			return "", nil, usage.Growth.Exceeded()
		}
		var lines []Part
		text, lines = r.apply(text, matches)
		for _, part := range lines {
			if err := usage.Retain(int64(len(part.Before.Text) + len(part.After.Text))); err != nil {
				return "", nil, err
			}
		}
		parts = append(parts, lines...)
	}
	return text, parts, nil
}

func (r replacement) largestSize(text string, matches [][]int) int64 {
	size := int64(len(text))
	references := int64(strings.Count(r.with, "$"))
	for _, match := range matches {
		size += int64(len(r.with)) + references*int64(match[1]-match[0])
	}
	return size
}

// apply returns the new text, and one part for each run of lines that has matches. The parts are copies,
// so that they do not keep this version of the whole text in memory.
func (r replacement) apply(text string, matches [][]int) (string, []Part) {
	const longestName = 40
	var out strings.Builder
	out.Grow(len(text) + len(r.with))
	var parts []Part
	written := 0
	for len(matches) > 0 {
		start := contextStart(text, written, matches[0][0])
		out.WriteString(text[written:start])
		var replaced []byte
		end := matches[0][0]
		for written = start; len(matches) > 0 && matches[0][0] <= end; matches = matches[1:] {
			replaced = r.old.ExpandString(append(replaced, text[written:matches[0][0]]...), r.with, text, matches[0])
			written, end = matches[0][1], max(end, contextEnd(text, matches[0]))
		}
		replaced, written = append(replaced, text[written:end]...), end
		out.Write(replaced)
		parts = append(parts, Part{
			Name: diag.Shorten(r.written, longestName), Before: node.NewString(strings.Clone(text[start:end])), After: node.NewString(string(replaced)),
		})
	}
	out.WriteString(text[written:])
	return out.String(), parts
}

// longestContext bounds how much of a line is recorded on each side of a match. Minified JSON is all one line.
const longestContext = 200

// contextStart returns the start of the line that a match is in, but no position before earliest.
func contextStart(text string, earliest, match int) int {
	start := max(earliest, match-longestContext)
	for start < match && !utf8.RuneStart(text[start]) {
		start++
	}
	return start + strings.LastIndexByte(text[start:match], '\n') + 1
}

// contextEnd returns the end of the last line that a match is in.
func contextEnd(text string, match []int) int {
	if match[1] > match[0] && text[match[1]-1] == '\n' {
		return match[1]
	}
	end := min(len(text), match[1]+longestContext)
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	line, _, _ := strings.Cut(text[match[1]:end], "\n")
	return match[1] + len(line)
}

func (r replacement) missing(text string) error {
	wanted, _, _ := strings.Cut(strings.TrimSpace(r.written), "\n")
	hint, least, number := "the text is empty", -1, 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		// A line is not ranked lower just for being longer than the wanted text.
		const mostCompared, longestShown = 10_000, 120
		line = diag.Shorten(line, longestShown)
		if distance := 4*diag.Distance(wanted, line) - 3*max(0, min(len(line), 100)-len(wanted)); least < 0 || distance < least {
			hint, least = fmt.Sprintf("the nearest is line %d: %s", number, line), max(0, distance)
		}
		if number == mostCompared {
			break
		}
	}
	switch byLine, err := regexp.Compile("(?m)" + r.written); {
	case err != nil || !byLine.MatchString(text):
	case r.isRegex:
		hint += "\n^ and $ are the ends of the whole text; for those of a line, start with (?m)"
	default:
		hint += "\nit would match as a regular expression; if it is one, add regex: true"
	}
	return diag.Errorf(diag.Position{}, "the text has no %q to replace", r.written).WithHint("%s", hint)
}
