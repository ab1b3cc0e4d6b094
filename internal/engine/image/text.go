package image

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

const (
	// anyPlaceholder matches the placeholders of Flux, Kubernetes, a shell and Go templates.
	anyPlaceholder = `\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\{\{[^}]*\}\}`
	// separators are the characters after which a word starts.
	separators = " \t\r\n=,\"'`[("
	transport  = "docker://"
)

// reference matches an image at the start of a text, with or without a registry and a tag.
var reference = regexp.MustCompile(`^(?:[\w.-]+(?::\d+)?/)?` +
	`(?:(?:[a-z0-9]|` + anyPlaceholder + `)(?:[a-z0-9._-]|` + anyPlaceholder + `)*/)*` +
	`(?:[a-z0-9]|` + anyPlaceholder + `)(?:[._-]*(?:[a-z0-9]|` + anyPlaceholder + `))*` +
	`(?::(?:\w|` + anyPlaceholder + `)(?:[._-]*(?:\w|` + anyPlaceholder + `))*)?` +
	`(?:@(?:[a-z0-9]+:[0-9a-fA-F]+|` + anyPlaceholder + `))?`)

// continuation matches what shows a reference to be the start of something else: a longer path, a
// wildcard pattern or an address.
var continuation = regexp.MustCompile(`^(?:[._-]*[\w/*]|[?@]|:[\w*?/])`)

// replaceInText replaces each image in the value of a field, flag or variable, which may be a whole file.
func replaceInText(setting workload.Setting, replace func(image string) string) string {
	text := setting.Value
	isOneValue := !strings.ContainsAny(text, " \t\n")
	var out strings.Builder
	written := 0
	for start := 0; start < len(text); {
		end := wordEnd(text, start)
		if found := (candidate{text: text, start: start, setting: setting.Name, isOneValue: isOneValue}).image(end); found != "" {
			out.WriteString(text[written:start] + replace(found))
			written = start + len(found)
			end = wordEnd(text, written)
		}
		start = end
	}
	if written == 0 {
		return text
	}
	return out.String() + text[written:]
}

// wordEnd returns where the word after the one at start begins. A comment line counts as one word.
func wordEnd(text string, start int) int {
	rest := text[start:]
	if strings.HasPrefix(rest, transport) {
		return start + len(transport)
	}
	if strings.HasPrefix(rest, "#") && startsLine(text[:start]) {
		comment, _, _ := strings.Cut(rest, "\n")
		return start + len(comment)
	}
	for i := range len(rest) {
		if strings.IndexByte(separators, rest[i]) >= 0 || rest[i] == '-' && i > 0 && rest[i-1] == ':' {
			return start + i + 1
		}
	}
	return len(text)
}

func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// candidate is a word of a text that may be an image.
type candidate struct {
	text  string
	start int
	// setting is the name of the field, flag or variable that holds the text.
	setting string
	// isOneValue is true if the text has no white space, so that the setting's name describes all of it.
	isOneValue bool
}

// image returns the image that starts at the word, or "". It can go on past the word's end, in a placeholder.
func (c candidate) image(end int) string {
	const longest = 1024
	word := c.text[c.start:end]
	mayBeShort := strings.Index(word, ":") > 0 && c.isDeclaredImage() || c.isContainersImage()
	if !mayBeShort && !namesRegistry(word) {
		return ""
	}
	found := reference.FindString(c.text[c.start:min(len(c.text), c.start+longest)])
	after := c.text[c.start+len(found):]
	if Registry(found) == "" || continuation.MatchString(after[:min(len(after), 8)]) {
		return ""
	}
	// The word's slash may come after the reference has ended, as in tcp(db.example:3306)/app.
	hasRegistry := namesRegistry(word) && namesRegistry(found)
	if !hasRegistry && !mayBeShort || !c.isImage(found, hasRegistry) {
		return ""
	}
	return found
}

func (c candidate) isImage(found string, hasRegistry bool) bool {
	parts := Parse(found)
	hasVersion := parts.Tag != "" || parts.Digest != ""
	switch {
	case !hasRegistry:
		return hasVersion && !isHostAndPort(parts) || c.isContainersImage()
	case isAddress(parts):
		return false
	case c.isDeclaredImage():
		return true
	case hasVersion:
		return !isLabelOrTaint(parts, c.setting)
	}
	return found == c.text && mentionsImage(c.setting)
}

// isDeclaredImage reports whether the word is the value of something that is named for an image.
func (c candidate) isDeclaredImage() bool {
	const lookBack = 128
	before := c.text[max(0, c.start-lookBack):c.start]
	return c.isOneValue && isImageName(c.setting) || strings.HasSuffix(before, transport) || isImageName(keyBefore(before))
}

// containerList matches a line that opens a list of containers, up to its end or to a field of one of them.
var containerList = regexp.MustCompile(`(?:\bc|initC)ontainers"?:\s*(?:\[[^\]]*|#.*)?$`)

// isContainersImage reports whether the word is a container's image in a manifest that the text holds, where a
// bare name counts. It goes by indentation, since such a text is often a template that cannot be parsed.
func (c candidate) isContainersImage() bool {
	const lookBack, punctuation = 8192, " -{},\r"
	before := c.text[max(0, c.start-lookBack):c.start]
	if !isKeyCharacter(rune(c.text[c.start])) || !strings.HasSuffix(strings.TrimRight(before, ` "':`), "image") || keyBefore(before) != "image" {
		return false
	}
	lines := strings.Split(before, "\n")
	own := lines[len(lines)-1]
	indent := len(own) - len(strings.TrimLeft(own, punctuation))
	for _, line := range slices.Backward(lines) {
		if rest := strings.TrimLeft(line, punctuation); rest != "" && rest[0] != '#' && len(line)-len(rest) < indent {
			return containerList.MatchString(line) || containerList.MatchString(own)
		}
	}
	return containerList.MatchString(own)
}

func isImageName(name string) bool {
	const suffix = "image"
	return strings.EqualFold(name[max(0, len(name)-len(suffix)):], suffix) || strings.HasPrefix(name, "RELATED_IMAGE")
}

// keyBefore returns the name in a text that ends like `image: `, `"image": "`, `IMAGE=` or `--image `. It
// looks past the start of a placeholder with a default, as in `image: ${NAME:-`.
func keyBefore(text string) string {
	const padding = " \t\"'\\"
	assignment := strings.TrimRight(text, padding)
	named := strings.TrimRight(assignment, ":=-")
	operator := assignment[len(named):]
	named = strings.TrimRight(named, padding)
	before := strings.TrimRightFunc(named, isKeyCharacter)
	key := named[len(before):]
	outside, inPlaceholder := strings.CutSuffix(before, "${")
	switch {
	case inPlaceholder && !isImageName(key):
		return keyBefore(outside)
	case operator == "" && !strings.HasPrefix(key, "-"):
		return ""
	case operator == ":" && !startsEntry(before):
		return "" // a sentence, such as "cannot pull the image: "
	}
	return key
}

func isKeyCharacter(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '_' || r == '-' || r == '.' || r == '/'
}

// startsEntry reports whether a key of YAML or JSON can follow the text.
func startsEntry(text string) bool {
	text = strings.TrimRight(text, " \t")
	return text == "" || strings.HasSuffix(text, `\n`) || strings.ContainsAny(text[len(text)-1:], "\n-{,\"'\\")
}
