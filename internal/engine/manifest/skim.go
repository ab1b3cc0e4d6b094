package manifest

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// skim proves, without building a tree, that a document is valid YAML with no repeated key, alias
// or deep nesting. Most documents are never patched, and this is ten times cheaper than parsing.
//
// It knows only the block style that tools write. It never rejects anything: where it is not sure,
// ok is false and the parser decides. FuzzSkim holds it to the parser.
//
// The header is the part of the text that identifies the object, as a document of its own.
func skim(text string) (header string, firstLine int, ok bool) {
	if !node.IsPrintable(text) {
		return "", 0, false
	}
	s := skimmer{text: text}
	s.nextContent()
	firstLine = s.number - 1
	if s.indent != 0 || !s.mapping(0, 0) || s.indent != endOfText || s.unsure {
		return "", 0, false
	}
	return s.header.String(), firstLine, true
}

const (
	endOfText = -1
	// mostUnsortedKeys bounds the quadratic search for a repeated key.
	mostUnsortedKeys = 256
	longestKey       = 512
)

type skimmer struct {
	text string
	// The current line spans text[start:next]; line is what follows its indent, without the break.
	start, next int
	indent      int
	line        string
	number      int
	// commented is set once a comment has been passed over.
	commented bool
	// unsure is set by something that the parser treats specially, in a line that was passed over.
	unsure bool
	// keys is a stack of the keys of the maps that are open.
	keys   []string
	inSpec bool
	header strings.Builder
}

func (s *skimmer) nextLine() {
	s.start, s.number = s.next, s.number+1
	if s.start >= len(s.text) {
		s.indent, s.line = endOfText, ""
		return
	}
	rest := s.text[s.start:]
	length := strings.IndexByte(rest, '\n')
	if length < 0 {
		length = len(rest)
	}
	indent := 0
	for indent < length && rest[indent] == ' ' {
		indent++
	}
	s.next, s.indent, s.line = min(s.start+length+1, len(s.text)), indent, rest[indent:length]
}

func (s *skimmer) nextContent() {
	s.nextLine()
	s.skipComments()
}

func (s *skimmer) skipComments() {
	for s.indent != endOfText && (s.line == "" || s.line[0] == '#') {
		s.commented = s.commented || s.line != ""
		s.nextLine()
	}
	s.unsure = s.unsure || strings.IndexByte(s.line, '\t') >= 0
}

// consume moves past the first n bytes of the line and the spaces after them.
func (s *skimmer) consume(n int) {
	rest := strings.TrimLeft(s.line[n:], " ")
	s.indent, s.line = s.indent+len(s.line)-len(rest), rest
}

func (s *skimmer) atDash() bool {
	return s.line == "-" || strings.HasPrefix(s.line, "- ")
}

func (s *skimmer) mapping(column, depth int) bool {
	first, sorted := len(s.keys), true
	for s.indent == column {
		start := s.start
		name, length := mapKey(s.line)
		if length == 0 || depth >= limit.Depth-1 {
			return false
		}
		seen := s.keys[first:]
		sorted = sorted && (len(seen) == 0 || seen[len(seen)-1] < name)
		if !sorted && (len(seen) > mostUnsortedKeys || slices.Contains(seen, name)) {
			return false
		}
		s.keys = append(s.keys, name)
		s.consume(length)
		if depth == 0 {
			s.openTopLevel(name)
		}
		if !s.value(column, depth, true) {
			return false
		}
		if s.identifies(name, depth) {
			s.header.WriteString(s.text[start:s.start])
		}
	}
	s.keys = s.keys[:first]
	return s.indent < column
}

func (s *skimmer) openTopLevel(name string) {
	if s.inSpec = name == "spec"; s.inSpec {
		s.header.WriteString("spec:\n")
	}
}

// identifies picks an object's header, and all of a CRD that is needed without its schemas.
func (s *skimmer) identifies(name string, depth int) bool {
	if depth == 0 {
		return name == "apiVersion" || name == "kind" || name == "metadata"
	}
	return depth == 1 && s.inSpec && (name == "group" || name == "names" || name == "scope" || name == "conversion")
}

func (s *skimmer) sequence(column, depth int) bool {
	for s.indent == column && s.atDash() {
		s.consume(1)
		_, keyLength := mapKey(s.line)
		var ok bool
		if keyLength > 0 || s.atDash() {
			ok = s.block(depth + 1)
		} else {
			ok = s.value(column, depth, false)
		}
		if !ok {
			return false
		}
	}
	return s.indent <= column
}

func (s *skimmer) block(depth int) bool {
	if s.atDash() {
		return depth < limit.Depth-1 && s.sequence(s.indent, depth)
	}
	return s.mapping(s.indent, depth)
}

// value moves past what follows a key or a dash in the given column.
func (s *skimmer) value(parent, depth int, afterKey bool) bool {
	if s.line != "" && s.line[0] != '#' {
		return s.scalar(parent)
	}
	s.nextContent()
	if s.indent > parent || afterKey && s.indent == parent && s.atDash() {
		return s.block(depth + 1)
	}
	return true
}

// mapKey returns the key that the line starts with, and its length with the colon; else length 0.
func mapKey(line string) (name string, length int) {
	var colon int
	if line != "" && (line[0] == '"' || line[0] == '\'') {
		end := strings.IndexByte(line[1:], line[0]) + 1
		if colon = end + 1; end == 0 || valueIndicator(line[colon:]) != 0 || strings.Contains(line[:end], `\`) {
			return "", 0
		}
		name = line[1:end]
	} else {
		if colon = valueIndicator(line); colon <= 0 || !isPlainKey(line[:colon]) {
			return "", 0
		}
		name = node.KeyName(line[:colon])
	}
	if colon > longestKey {
		return "", 0
	}
	return name, colon + 1
}

func isPlainKey(key string) bool {
	return node.StartsPlain(key) && key[len(key)-1] != ' ' && !strings.Contains(key, "#") && key != "<<" &&
		!strings.HasPrefix(key, "---") && !strings.HasPrefix(key, "...")
}

// valueIndicator returns the index of the first colon that ends a key, or -1.
func valueIndicator(line string) int {
	for from := 0; ; {
		i := strings.IndexByte(line[from:], ':')
		if i < 0 {
			return -1
		}
		if from += i + 1; from == len(line) || line[from] == ' ' {
			return from - 1
		}
	}
}
