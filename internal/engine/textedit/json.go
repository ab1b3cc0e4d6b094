package textedit

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// jsonStyle is how a text is laid out, so that new entries match it.
type jsonStyle struct {
	// step is one level of indentation. It is empty for a text of one line.
	step, colon, comma string
}

var (
	firstIndent = regexp.MustCompile(`\n([ \t]+)`)
	firstColon  = regexp.MustCompile(`"(\s*:[ \t]*)`)
)

func spliceJSON(text string, before, after *node.Node) string {
	body := strings.TrimSpace(text)
	start, style := strings.Index(text, body), jsonStyle{colon: ": ", comma: ", "}
	if found := firstIndent.FindStringSubmatch(body); found != nil {
		style.step = found[1]
	}
	if found := firstColon.FindStringSubmatch(body); found != nil && found[1] == ":" {
		style.colon, style.comma = ":", ","
	}
	return text[:start] + style.splice(body, before, after, "\n") + text[start+len(body):]
}

// member is an entry of a map or list as it is written.
type member struct{ lead, key, value string }

// membersOf splits valid JSON, and returns the white space before the closing bracket too.
func membersOf(text string) (members []member, tail string) {
	decoder := json.NewDecoder(strings.NewReader(text))
	_, _ = decoder.Token()
	end := 1
	for decoder.More() {
		if text[0] == '{' {
			_, _ = decoder.Token()
		}
		var value json.RawMessage
		_ = decoder.Decode(&value)
		valueEnd := int(decoder.InputOffset())
		head := text[end : valueEnd-len(value)]
		key := strings.TrimLeft(head, ", \t\r\n")
		lead := head[:len(head)-len(key)]
		members, end = append(members, member{lead: lead[strings.Index(lead, ",")+1:], key: key, value: string(value)}), valueEnd
	}
	return members, text[end : len(text)-1]
}

// splice returns the text of after, given that of before. The margin is what starts a line here, or is
// empty inside something that is written on one line.
func (s jsonStyle) splice(text string, before, after *node.Node, margin string) string {
	if before == after {
		return text
	}
	if before.Kind != after.Kind || sizeOf(before) == 0 || sizeOf(after) == 0 {
		return s.write(after, margin)
	}
	members, tail := membersOf(text)
	if len(members) != sizeOf(before) { // a key is repeated
		return s.write(after, margin)
	}
	written := make([]string, sizeOf(after))
	for i, origin := range origins(before, after) {
		entry, lead := entryAt(after, i), members[min(i, len(members)-1)].lead
		if i > 0 && len(members) == 1 && !strings.Contains(lead, "\n") {
			lead = s.comma[1:]
		}
		inner := ""
		if at := strings.LastIndex(lead, "\n"); at >= 0 {
			inner = lead[at:]
		}
		if origin < 0 {
			written[i] = lead + s.entry(entry, inner)
		} else {
			written[i] = lead + members[origin].key + s.splice(members[origin].value, entryAt(before, origin).Value, entry.Value, inner)
		}
	}
	return text[:1] + strings.Join(written, ",") + tail + text[len(text)-1:]
}

func (s jsonStyle) entry(entry node.Field, margin string) string {
	if entry.Key == nil {
		return s.write(entry.Value, margin)
	}
	return quoted(entry.Name) + s.colon + s.write(entry.Value, margin)
}

func (s jsonStyle) write(value *node.Node, margin string) string {
	switch {
	case value.Is(node.String):
		return quoted(value.Text)
	case value.Is(node.Number) && json.Valid([]byte(value.Text)):
		return value.Text // 1.0 is not 1 to every reader
	case sizeOf(value) == 0:
		text, _ := value.MarshalJSON() // every node has a JSON form
		return string(text)
	}
	inner, comma := margin+s.step, ","+margin+s.step
	if margin == "" || s.step == "" {
		margin, inner, comma = "", "", s.comma
	}
	entries := make([]string, sizeOf(value))
	for i := range entries {
		entries[i] = s.entry(entryAt(value, i), inner)
	}
	brackets := "[]"
	if value.Kind == node.Map {
		brackets = "{}"
	}
	return brackets[:1] + inner + strings.Join(entries, comma) + margin + brackets[1:]
}

func quoted(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always has a JSON form
	return strings.TrimSuffix(out.String(), "\n")
}
