// Package diag holds the one type that every error, warning and note of a render has.
package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Severity tells errors, warnings and notes apart.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	// Note is for what is allowed, but probably not meant.
	Note Severity = "note"
)

// Position is a line of a file. Either part may be unknown.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Position) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.File == "":
		return "line " + strconv.Itoa(p.Line)
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// At returns another line of the same file, or p itself if that line is unknown.
func (p Position) At(line int) Position {
	if line > 0 {
		p.Line = line
	}
	return p
}

// Step is a patch or a built-in feature. Steps are compared by pointer, since names may repeat.
type Step struct {
	Name string
	// At is where the PatchSet defines it.
	At Position
	// BuiltIn is false for a patch.
	BuiltIn bool
}

// Diagnostic is an error, a warning or a note. Its JSON form is part of the report format.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Position
	Patch   string `json:"patch,omitempty"`
	Object  string `json:"object,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
	// Hint says how to fix the problem. It may have several lines.
	Hint string `json:"hint,omitempty"`

	// Step is the step that it is about, or nil.
	Step *Step `json:"-"`
	// Kind is the message's format string, by which similar diagnostics are grouped.
	Kind string `json:"-"`

	cause error
}

// Errorf returns an error at a position. The format may wrap a cause with %w.
func Errorf(at Position, format string, args ...any) Diagnostic {
	cause := fmt.Errorf(format, args...)
	return Diagnostic{Severity: Error, Position: at, Message: cause.Error(), Kind: format, cause: cause}
}

// Warnf returns a warning at a position.
func Warnf(at Position, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Warning, Position: at, Message: fmt.Sprintf(format, args...), Kind: format}
}

// Notef returns a note at a position.
func Notef(at Position, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: Note, Position: at, Message: fmt.Sprintf(format, args...), Kind: format}
}

// WithHint returns the diagnostic with a hint.
func (d Diagnostic) WithHint(format string, args ...any) Diagnostic {
	d.Hint = fmt.Sprintf(format, args...)
	return d
}

// About returns the diagnostic attributed to a step, whose name its text then includes.
func (d Diagnostic) About(step *Step) Diagnostic {
	d.Step, d.Patch = step, step.Name
	return d
}

// Error returns the diagnostic as text, without its severity.
func (d Diagnostic) Error() string {
	patch := ""
	if d.Step != nil && d.Step.BuiltIn {
		patch = d.Patch
	} else if d.Patch != "" && d.Patch != d.File {
		patch = `patch "` + d.Patch + `"`
	}
	parts := []string{d.Position.String(), patch, d.Object, d.Field, d.Message}
	text := Printable(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
	for line := range strings.Lines(d.Hint) {
		text += "\n  " + Printable(strings.TrimSuffix(line, "\n"))
	}
	return text
}

// Unwrap returns the error that the diagnostic was made from.
func (d Diagnostic) Unwrap() error { return d.cause }

// Printable escapes line breaks and control characters, so that text from a manifest cannot
// inject terminal escape sequences or fake another message.
func Printable(text string) string {
	unsafe := func(r rune) bool { return r != '\t' && !unicode.IsGraphic(r) }
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unsafe(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
