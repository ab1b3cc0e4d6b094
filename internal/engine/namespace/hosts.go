package namespace

import (
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

var (
	port = regexp.MustCompile(`^:(?:\d|\$[({])`)
	// urlStart matches a text that ends in a URL's scheme, its login if it has one, and the start of its host name.
	urlStart    = regexp.MustCompile(`(\w*)://(?:[^\s/]*@)?(?:[a-z0-9-]+-\d+\.)?[a-z0-9-]+$`)
	podOrdinal  = regexp.MustCompile(`-\d+$`)
	domainStart = regexp.MustCompile(`(?:^|[\s"'=,\[])$`)
	// serviceName matches a text that ends in the start of a host name: one label, or two for a StatefulSet's Pod.
	serviceName = regexp.MustCompile(`(?:^|[^\w./-]|//)(?:[a-z0-9-]+-\d+\.)?[a-z0-9-]+$`)
)

// tail returns the end of a text, which bounds the time that a pattern takes on a long one.
func tail(text string) string {
	const length = 256
	return text[max(0, len(text)-length):]
}

// isNameByte reports whether a byte can be part of a DNS label.
func isNameByte(c byte) bool { return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' }

// rewriteHosts updates the host names of the Services that move.
func (e *editing) rewriteHosts(text workload.Text, value string) string {
	var out strings.Builder
	for written := 0; ; {
		between, after, found := strings.Cut(value[written:], e.From)
		out.WriteString(between)
		if !found {
			return out.String()
		}
		before, hasDot := strings.CutSuffix(value[:written+len(between)], ".")
		if hasDot && e.hostFollows(text, before, after) || !hasDot && isDomain(before, after) && e.shouldFollow(objectRef{"Service", e.From, ""}, text) {
			out.WriteString(e.To)
		} else {
			out.WriteString(e.From)
		}
		written += len(between) + len(e.From)
	}
}

// isDomain reports whether a namespace between the given texts starts its own domain, as among a Pod's DNS searches.
func isDomain(before, after string) bool {
	return strings.HasPrefix(after, ".svc.") && domainStart.MatchString(tail(before))
}

// hostFollows reports whether a .FROM, between the given texts, is in the host name of a Service that moves.
func (e *editing) hostFollows(text workload.Text, before, after string) bool {
	start := len(before)
	for start > 0 && isNameByte(before[start-1]) {
		start--
	}
	service := objectRef{"Service", e.From, before[start:]}
	domain, hasSvc := strings.CutPrefix(after, ".svc")
	inCertificate := isCertificate(e.object) && (text.Field == "dnsNames" || text.Field == "commonName")
	if hasSvc && (domain == "" || !isNameByte(domain[0])) || inCertificate && after == "" {
		return e.shouldFollow(service, text)
	}
	endsHere := after == "" || !isNameByte(after[0]) && after[0] != '.'
	return endsHere && e.shortHostFollows(text, service, before, after)
}

// shortHostFollows is hostFollows for SERVICE.FROM without .svc. It records a name that stays but may need to follow.
func (e *editing) shortHostFollows(text workload.Text, service objectRef, before, after string) bool {
	moves, inInput := e.moves[service]
	if !inInput {
		moves, inInput = e.moves[objectRef{kind: service.kind, name: service.name}]
	}
	// SERVICE.FROM could also be a file name or a key, unless a scheme or a port shows it to be a host.
	hasPort, url := port.MatchString(after), urlStart.FindStringSubmatch(tail(before))
	isHost := hasPort || url != nil
	// Without the Service it could also be a domain, as https://example.dev is, and so is never rewritten.
	mayBeService := hasPort || url != nil && url[1] != "https"
	// In db-0.db, the second part may be a Service that is named like the namespace.
	isPodOfService := podOrdinal.MatchString(service.name) && (e.moves[objectRef{"Service", e.From, e.From}] || e.moves[objectRef{kind: "Service", name: e.From}])
	if moves && !isHost {
		e.leave(text, ShortHost, "")
	} else if !inInput && mayBeService && !isPodOfService && serviceName.MatchString(tail(before)) {
		e.leave(text, InText, "")
	}
	return moves && isHost
}
