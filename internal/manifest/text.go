// Package manifest turns bytes into Kubernetes objects and back.
package manifest

import (
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/patchset-dev/patchset/internal/diag"
)

// File is the content of a file as it was saved, and the name that messages give it.
type File struct {
	Name string
	Data string
}

// Text returns the content as UTF-8 with LF line ends, the last line included.
func (f File) Text() (string, error) {
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), f.Data)
	if err != nil {
		return "", diag.Errorf(diag.Position{File: f.Name}, "%w", err)
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !isText(text) {
		return "", diag.Errorf(diag.Position{File: f.Name, Line: firstLineNotText(text)}, "this is not UTF-8 text").
			WithHint("save the file as UTF-8, or as UTF-16 with a byte order mark")
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text, nil
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func firstLineNotText(text string) int {
	number := 1
	for line := range strings.Lines(text) {
		if !isText(line) {
			break
		}
		number++
	}
	return number
}

// chunk is the text of one YAML document.
type chunk struct {
	text  string
	start diag.Position
}

// split cuts a YAML stream at its --- and ... lines. YAML allows neither at the start of a line
// inside a document, so this needs no parsing. Chunks of white space alone are left out.
func split(text string, start diag.Position) iter.Seq[chunk] {
	return func(yield func(chunk) bool) {
		begin := 0
		emit := func(end int) bool {
			body := strings.TrimPrefix(text[begin:end], "\ufeff") // as cat leaves it in joined files
			return isFiller(body) || yield(chunk{text: body, start: start})
		}
		for offset, line := 0, start.Line; offset < len(text); line++ {
			length := strings.IndexByte(text[offset:], '\n') + 1
			if length == 0 {
				length = len(text) - offset
			}
			if skip, isMarker := marker(text[offset : offset+length]); isMarker {
				if !emit(offset) {
					return
				}
				begin, start.Line = offset+skip, line
				if skip == length {
					start.Line++
				}
			}
			offset += length
		}
		emit(len(text))
	}
}

// marker reports whether a line separates documents, and how much of it the next one leaves out.
func marker(line string) (skip int, found bool) {
	if line[0] != '-' && line[0] != '.' && line[0] != "\ufeff"[0] {
		return 0, false
	}
	bare := strings.TrimPrefix(line, "\ufeff")
	if !strings.HasPrefix(bare, "---") && !strings.HasPrefix(bare, "...") {
		return 0, false
	}
	rest := strings.TrimLeft(bare[3:], " \t")
	switch {
	case rest == "" || rest == "\n":
		return len(line), true
	case len(rest) == len(bare)-3:
		return 0, false
	case rest[0] == '#':
		return len(line) - len(rest), true
	}
	return 0, true // content after a marker is for the parser to judge, with the marker
}

// isFiller reports whether a chunk is blank, or only announces the YAML version of the next one.
func isFiller(text string) bool {
	announces := false
	comments := false
	for line := range strings.Lines(text) {
		switch trimmed := strings.TrimLeft(line, " \t\n"); {
		case strings.HasPrefix(line, "%YAML "):
			announces = true
		case strings.HasPrefix(trimmed, "#"):
			comments = true
		case trimmed != "":
			return false
		}
	}
	return announces || !comments
}
