package download

import (
	"cmp"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Redact returns a URL without its credentials, query and fragment.
func Redact(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" {
		return "(a malformed URL)"
	}
	parsed.User, parsed.RawQuery, parsed.Fragment = nil, "", ""
	return parsed.String()
}

var (
	anyUserinfo = regexp.MustCompile(`://[^\s/"]*@`)
	// anyQuery also matches the query of a relative URL, such as a Location header may have.
	anyQuery = regexp.MustCompile(`(/[^\s"?]*)\?[^\s"]+`)
)

// RedactError removes the credentials and the query from every URL in an error's message, since
// libraries quote the URLs that they request or are redirected to. It also hides the secrets of the given
// address wherever they occur, since a server may echo them. errors.Is still works on the result.
func RedactError(err error, address string, passwords ...string) error {
	if err == nil {
		return nil
	}
	message := err.Error()
	secrets := append(secretsOf(address), passwords...)
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		if len(secret) > 1 {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	message = anyQuery.ReplaceAllString(anyUserinfo.ReplaceAllString(message, "://"), "$1")
	if message == err.Error() {
		return err
	}
	return redactedError{message: message, cause: err}
}

// secretsOf returns the parts of a URL that may be secret, both as written and decoded.
func secretsOf(address string) []string {
	// A shorter value is more likely a word that the message needs, such as git or main, than a token.
	const shortestToken = 8
	parsed, err := url.Parse(address)
	if err != nil {
		return []string{address}
	}
	password, _ := parsed.User.Password()
	secrets := []string{password, parsed.RawQuery}
	tokens := []string{parsed.User.String(), parsed.User.Username(), parsed.Fragment}
	for parameter := range strings.SplitSeq(parsed.RawQuery, "&") {
		_, value, _ := strings.Cut(parameter, "=")
		decoded, _ := url.QueryUnescape(value) // a value that cannot be decoded appears only as written
		tokens = append(tokens, value, decoded)
	}
	return append(secrets, slices.DeleteFunc(tokens, func(token string) bool { return len(token) < shortestToken })...)
}

// redactedError has no Unwrap method, so that errors.As cannot bring the original message back.
type redactedError struct {
	message string
	cause   error
}

func (e redactedError) Error() string { return e.message }

func (e redactedError) Is(target error) bool { return errors.Is(e.cause, target) }
