package node

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// resolve returns the kind of an unquoted scalar as Kubernetes reads it.
func resolve(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool
	}
	if isTrue(text) {
		return Bool
	}
	if _, ok := number(text); ok {
		return Number
	}
	return String
}

func isTrue(text string) bool {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	}
	return false
}

// number returns the JSON spelling of a YAML 1.1 number.
func number(text string) (string, bool) {
	if text == "" || strings.IndexByte("+-.0123456789", text[0]) < 0 {
		return "", false
	}
	switch strings.TrimLeft(text[:1], "+-") + text[1:] {
	case ".inf", ".Inf", ".INF":
		return strings.ToLower(text), true
	}
	if text == ".nan" || text == ".NaN" || text == ".NAN" {
		return ".nan", true
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
	}
	if strings.Trim(text, "+-._0123456789abcdefABCDEFxXoO") != "" {
		return "", false
	}
	if value, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.FormatInt(value, 10), true
	}
	if value, err := strconv.ParseUint(text, 0, 64); err == nil {
		return strconv.FormatUint(value, 10), true
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return "", false
	}
	if value == math.Trunc(value) && math.Abs(value) < 1e21 {
		return strconv.FormatFloat(value, 'f', -1, 64), true
	}
	return strconv.FormatFloat(value, 'g', -1, 64), true
}

// Value returns a scalar as Kubernetes reads it, as text: yes is "true", and 0640 is "416".
// For null, a map or a list it is empty.
func (n *Node) Value() string {
	switch {
	case n.Is(String):
		return n.Text
	case n.Is(Bool):
		return strconv.FormatBool(isTrue(n.Text))
	case n.Is(Number):
		value, _ := number(n.Text)
		return value
	}
	return ""
}

// KeyName returns the name that Kubernetes reads an unquoted map key as.
func KeyName(text string) string {
	if kind := resolve(text); kind == Bool || kind == Number {
		return (&Node{Kind: kind, Text: text}).Value()
	}
	return text
}

// IsTrue reports whether the value is the boolean true.
func (n *Node) IsTrue() bool { return n.Is(Bool) && isTrue(n.Text) }

// IsInteger reports whether the value is a whole number.
func (n *Node) IsInteger() bool { return n.Is(Number) && !strings.ContainsAny(n.Value(), ".e") }

// IsPlaceholder reports whether the value holds a ${VARIABLE}, so that its type is not yet known.
func (n *Node) IsPlaceholder() bool { return n.Is(String) && strings.Contains(n.Text, "${") }

// IsEncrypted reports whether the value is SOPS ciphertext.
func (n *Node) IsEncrypted() bool {
	return n.Is(String) && strings.HasPrefix(n.Text, "ENC[") && strings.HasSuffix(n.Text, "]")
}

// IsUnresolved reports whether the value is a placeholder or ciphertext, so that what it will be is not known.
func (n *Node) IsUnresolved() bool { return n.IsPlaceholder() || n.IsEncrypted() }

// styleFor picks the way to write a new string.
func styleFor(text string) style {
	if strings.Contains(text, "\n") {
		return literal
	}
	// Other readers take dates, 1:30 and = for more than strings, and quotes keep what replaces a
	// placeholder a string.
	numeric := strings.Trim(text, "+-._:0123456789eETZ ") == "" && strings.ContainsAny(text, "0123456789")
	if numeric || text == "=" || text == "<<" || resolve(text) != String || strings.Contains(text, "${") {
		return doubleQuoted
	}
	return plain
}

// IsPrintable reports whether YAML holds every character of the text as it is, without an escape.
func IsPrintable(text string) bool {
	for i := 0; i < len(text); i++ {
		for len(text)-i > wordBytes && isPrintableASCII(binary.LittleEndian.Uint64([]byte(text[i:i+wordBytes]))) {
			i += wordBytes
		}
		if c := text[i]; c-' ' < 0x7f-' ' || c == '\n' || c == '\t' {
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || !isPrintableRune(r) {
			return false
		}
		i += size - 1
	}
	return true
}

const wordBytes = 8

// isPrintableASCII reports whether each byte of a word is a line feed, or from ' ' to '~'.
func isPrintableASCII(word uint64) bool {
	const each = 0x0101010101010101
	// Each of these has its answer in the top bit of each byte.
	belowSpace, notLineFeed, aboveTilde := ^(word + (0x80-' ')*each), (word^'\n'*each)+0x7f*each, word|(word+each)
	return (belowSpace&notLineFeed|aboveTilde)&(0x80*each) == 0
}

func isPrintableRune(r rune) bool {
	switch r {
	case '\u2028', '\u2029', '\ufeff', '\ufffe', '\uffff':
		return false
	}
	return r >= ' ' && r < 0x7f || r >= 0xa0
}

// StartsPlain reports whether an unquoted scalar may start as the text does.
func StartsPlain(text string) bool {
	if text == "" {
		return false
	}
	switch text[0] {
	case '-', '?', ':':
		return len(text) > 1 && text[1] != ' ' && text[1] != '\t' && text[1] != '\n'
	case ' ', '\t', '\n', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '\'', '"', '%', '@', '`':
		return false
	}
	return true
}

// fitsPlain reports whether the text reads back the same without quotes, outside flow style.
func fitsPlain(text string) bool {
	if !StartsPlain(text) || strings.ContainsAny(text[len(text)-1:], ": \t\n") || !fitsSingleQuotes(text) {
		return false
	}
	const blank = " \t\n"
	for i := 1; i < len(text); i++ {
		if text[i] == '#' && strings.Contains(blank, text[i-1:i]) || text[i-1] == ':' && strings.Contains(blank, text[i:i+1]) {
			return false
		}
	}
	return true
}

// fitsSingleQuotes is false where line folding would drop white space.
func fitsSingleQuotes(text string) bool {
	if strings.Contains(text, "\n") {
		for _, lost := range []string{" \n", "\t\n", "\n ", "\n\t"} {
			if strings.Contains(text, lost) {
				return false
			}
		}
	}
	return IsPrintable(text)
}

func fitsLiteral(text string) bool {
	return strings.Trim(text, " \t\n") != "" && IsPrintable(text)
}

// IsBoolWord reports whether the value is a yes, off or the like. Helm and kubectl read a boolean there, and Flux text.
func (n *Node) IsBoolWord() bool { return n.Is(Bool) && !strings.EqualFold(n.Text, n.Value()) }
