package namespace

import (
	"regexp"
	"strings"
)

const (
	quotes = `[\\"'` + "`" + `]*`
	// key is the name of something that holds namespaces, with its operator. In JSON, a selector's values follow its key.
	key = `(?:namespaces?|metadata\.name|[-_]ns)` + quotes + `(?:,[^{}\[]*values` + quotes + `)?[ \t]*(?:[=!]~|[=!]?=|:| in )`
	// earlierItems is the start of a list, on one line or in YAML's block style.
	earlierItems = `(?:[ \t\[(]*(?:` + quotes + `[\w*-]+` + quotes + `[,|] ?)*|(?:\s+names:)?(?:\s+- \S+)*\s+- )`
	// pairedKey is a key whose namespace is in the next field, as in a Prometheus relabel rule or an XML property.
	pairedKey = `namespace[\]"'\s,]+(?:(?:action|separator): \S+\s+)*(?:regex|value)` + quotes + ` ?[:=] *`
	// command is a command line up to a namespace. Other programs give -n other meanings.
	command = `(?:\b(?:kubectl|helm|flux|oc)\b(?:[^\n|;&]|\\\n)*\s-n|-namespace|` +
		`\b(?:annotate|create|delete|describe|get|label|patch) (?:-\S+ )*(?:ns|namespace))[ \t=/]+`
)

var (
	// inText matches what comes before a namespace in a query, a policy, a script, a configuration file or a path of the API.
	inText      = regexp.MustCompile(`(?i)(?:(?:` + key + earlierItems + `|` + pairedKey + `|` + command + `)` + quotes + `|system:serviceaccounts?:|/namespaces/)$`)
	commandLine = regexp.MustCompile(command + `$`)
	// objectName matches the rest of FROM/NAME, and settingStart a key or flag up to its value.
	objectName   = regexp.MustCompile(`^/([a-z0-9.-]+)(?:$|[\s"',;\\])`)
	settingStart = regexp.MustCompile(`([\w-]+)` + quotes + `[=:] ?` + quotes + `$`)
	imageSetting = regexp.MustCompile(`(?i)image|repo`)
	// resourceFilter matches the start of Kyverno's [KIND,NAMESPACE,NAME].
	resourceFilter = regexp.MustCompile(`\[[A-Z*][\w*?/]*,$`)
)

// isMentionedInText reports whether a longer text names the old namespace.
func (e *editing) isMentionedInText(text string) bool {
	for from := 0; ; {
		i := strings.Index(text[from:], e.From)
		if i < 0 {
			return false
		}
		before := tail(text[:from+i])
		from += i + len(e.From)
		after := text[from:]
		switch {
		case after != "" && (isNameByte(after[0]) || after[0] == '_' || after[0] == '='):
		case isComment(before):
		case before == "" || isNameByte(before[len(before)-1]) || before[len(before)-1] == '.':
		case strings.HasSuffix(before, "/ns/") && strings.HasPrefix(after, "/*"),
			strings.HasPrefix(after, ",") && resourceFilter.MatchString(before),
			e.namesMovingObject(before, after), inText.MatchString(before):
			return true
		}
	}
}

// namesMovingObject reports whether a namespace between the given texts starts a setting's FROM/NAME, of an object that moves.
func (e *editing) namesMovingObject(before, after string) bool {
	if name := objectName.FindStringSubmatch(after); name == nil || !e.movingNames[name[1]] {
		return false
	}
	setting := settingStart.FindStringSubmatch(before)
	return setting != nil && !imageSetting.MatchString(setting[1])
}

// isComment reports whether a text ends within a line that is a comment.
func isComment(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text[strings.LastIndexByte(text, '\n')+1:], " \t"), "# ")
}
