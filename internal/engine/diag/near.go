package diag

import (
	"slices"
	"strings"
	"unicode"
)

// Mistyped returns the candidate that a name is probably a typo of, or "". It prefers missing a typo
// to flagging a correct name.
func Mistyped(name string, candidates []string) string {
	const longest = 100
	if len(name) > longest || slices.Contains(candidates, name) {
		return ""
	}
	own, other := appendLetters(nil, name), make([]byte, 0, longest)
	for _, candidate := range candidates {
		if max(len(name)-len(candidate), len(candidate)-len(name)) > 3 {
			continue
		}
		// isTypo is slow, and a name is compared with all its neighbors, so most are ruled out first.
		other = appendLetters(other[:0], candidate)
		if differsInOnePlace(own, other) && isTypo(name, candidate) {
			return candidate
		}
	}
	return ""
}

// appendLetters appends a name's ASCII letters, in lower case, and its digits.
func appendLetters(out []byte, name string) []byte {
	for i := range len(name) {
		switch c := name[i]; {
		case c >= 'a' && c <= 'z', c >= '0' && c <= '9':
			out = append(out, c)
		case c >= 'A' && c <= 'Z':
			out = append(out, c-'A'+'a')
		}
	}
	return out
}

// differsInOnePlace reports whether at most two neighboring characters differ, none of them a digit.
func differsInOnePlace(a, b []byte) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	isDigit := func(c byte) bool { return c <= '9' }
	return max(len(a), len(b)) <= 2 && !slices.ContainsFunc(a, isDigit) && !slices.ContainsFunc(b, isDigit)
}

func isTypo(a, b string) bool {
	left, right := wordsOf(a), wordsOf(b)
	if strings.Join(left, "") == strings.Join(right, "") {
		// Only case or punctuation differs. That is intended in http_proxy and HTTP_PROXY, or 1.10 and 11.0.
		return isUpperCase(a) == isUpperCase(b) && !strings.ContainsAny(a, "0123456789") && hasSameStart(a, b)
	}
	if len(left) != len(right) {
		return false
	}
	differing := -1
	for i := range left {
		if left[i] != right[i] {
			if differing >= 0 {
				return false
			}
			differing = i
		}
	}
	return isWordTypo(left[differing], right[differing])
}

func isUpperCase(name string) bool { return name == strings.ToUpper(name) }

// hasSameStart distinguishes .env from env, and /data/ from data.
func hasSameStart(a, b string) bool { return strings.EqualFold(a[:min(1, len(a))], b[:min(1, len(b))]) }

// wordsOf splits a name at punctuation, digits and capitals, and lower-cases the words.
func wordsOf(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || unicode.IsDigit(r) != unicode.IsDigit(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isWordTypo reports whether two words differ by one added, changed or swapped letter. Short words, and
// those that start differently, are usually distinct words: min and max, reader and leader.
func isWordTypo(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	isTLSVariant := a == b+"s" && slices.Contains([]string{"http", "grpc", "ldap", "ftp", "amqp", "smtp", "imap", "mqtt", "redis"}, b)
	if isTLSVariant || unicode.IsDigit(rune(a[0])) || unicode.IsDigit(rune(b[0])) {
		return false
	}
	same := 0
	for same < len(b) && a[same] == b[same] {
		same++
	}
	switch {
	case len(a) == len(b)+1:
		return len(a) >= 4 && same > 0 && a[same+1:] == b[same:]
	case len(a) != len(b):
		return false
	case same+1 < len(a) && a[same] == b[same+1] && a[same+1] == b[same] && a[same+2:] == b[same+2:]:
		return len(a) >= 4
	}
	// The last letter is often an index, as in zonea and zoneb.
	return len(a) >= 5 && same > 0 && same < len(a)-1 && a[same+1:] == b[same+1:]
}
