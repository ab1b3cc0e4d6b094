package namespace

import (
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// isNameByte reports whether a byte can be part of a DNS label.
func isNameByte(c byte) bool { return c >= 'a' && c <= 'z' || isDigit(c) || c == '-' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// rewriteHosts updates the host names of the Services that move.
func (e *editing) rewriteHosts(text workload.Text, value string) string {
	suffix := "." + e.From
	var out strings.Builder
	for written := 0; ; {
		between, after, found := strings.Cut(value[written:], suffix)
		out.WriteString(between)
		if !found {
			return out.String()
		}
		if e.hostFollows(text, value[:written+len(between)], after) {
			out.WriteString("." + e.To)
		} else {
			out.WriteString(suffix)
		}
		written += len(between) + len(suffix)
	}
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
	if !endsHere || !e.moves[service] && !e.moves[objectRef{kind: service.kind, name: service.name}] {
		return false
	}
	// SERVICE.FROM could also be a file name or a key, unless a scheme or a port shows it to be a host.
	isHost := strings.HasSuffix(before[:start], "://") || len(after) > 1 && after[0] == ':' && isDigit(after[1])
	if !isHost {
		e.leave(text, ShortHost, "")
	}
	return isHost
}
