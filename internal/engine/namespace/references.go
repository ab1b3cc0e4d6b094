package namespace

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

const (
	injectFromCertificate = "cert-manager.io/inject-ca-from"
	injectFromSecret      = "cert-manager.io/inject-ca-from-secret"
	accountUser           = "system:serviceaccount:"
)

// reference returns the object that a string names, and the text before and after its namespace.
func (e *editing) reference(text workload.Text) (to objectRef, before, after string, found bool) {
	owner, value := text.Owner, text.Value.Text
	kind := owner.Value.Get("kind").Value()
	switch {
	case text.IsItem():
	case text.Field == "namespace" && owner.Field == "subjects" && kind == "ServiceAccount":
		return objectRef{kind, value, owner.Name()}, "", "", value != ""
	case text.Field == "name" && owner.Field == "subjects" && kind == "User" && strings.HasPrefix(value, accountUser):
		namespace, name, found := strings.Cut(value[len(accountUser):], ":")
		return objectRef{"ServiceAccount", namespace, name}, accountUser, ":" + name, found
	case text.Field == "namespace" && owner.Field == "service" && e.callsService(owner.Path):
		return objectRef{"Service", value, owner.Name()}, "", "", true
	case text.Field == injectFromCertificate, text.Field == injectFromSecret:
		namespace, name, found := strings.Cut(value, "/")
		kind = "Certificate"
		if text.Field == injectFromSecret {
			kind = "Secret"
		}
		return objectRef{kind, namespace, name}, "", "/" + name, found
	}
	return objectRef{}, "", "", false
}

func (e *editing) callsService(path change.Path) bool {
	return e.object.Kind == "APIService" || len(path) > 1 && slices.Contains([]string{"clientConfig", "webhookClientConfig"}, path[len(path)-2].Name)
}

// shouldFollow reports whether a reference gets the new namespace. One whose object is unknown is recorded.
func (e *editing) shouldFollow(to objectRef, text workload.Text) bool {
	moves, known := e.follows(to)
	if !known && e.From != e.To {
		e.leave(text, Unknown, to.kind)
	}
	return moves
}

// rewriteNamespacedName handles FROM/NAME as the whole value of a flag, variable or annotation. The
// kind is not stated there, so the name must be that of an input object which moves.
func (e *editing) rewriteNamespacedName(text workload.Text) (rewritten string, isReference bool) {
	setting := text.Setting()
	name, hasPrefix := strings.CutPrefix(setting.Value, e.From+"/")
	key := strings.ToLower(setting.Name)
	isAnnotation := !text.IsItem() && strings.HasSuffix(strings.ToLower(text.Owner.Field), "annotations")
	if !hasPrefix || !isAnnotation && !e.isFlagOrVariable(text) || strings.Contains(key, "image") || strings.Contains(key, "repo") {
		return "", false
	}
	if e.movingNames[name] {
		return setting.Prefix + e.To + "/" + name, true
	}
	if e.renamed && !e.stayingNames[name] && len(validation.IsDNS1123Subdomain(name)) == 0 {
		e.leave(text, Unknown, "resource")
	}
	return "", false
}

// rewritePrincipals updates the service accounts in SPIFFE identities: /ns/FROM/sa/NAME.
func (e *editing) rewritePrincipals(text workload.Text, value string) string {
	old := "/ns/" + e.From + "/sa/"
	parts := strings.Split(value, old)
	var out strings.Builder
	out.WriteString(parts[0])
	for _, rest := range parts[1:] {
		end := 0
		for end < len(rest) && (isNameByte(rest[end]) || rest[end] == '.') {
			end++
		}
		if e.shouldFollow(objectRef{"ServiceAccount", e.From, rest[:end]}, text) {
			out.WriteString("/ns/" + e.To + "/sa/" + rest)
		} else {
			out.WriteString(old + rest)
		}
	}
	return out.String()
}

func isNameByte(c byte) bool { return c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' }

// rewriteHosts updates the host names of Services: SERVICE.FROM.svc anywhere, and in a Certificate
// also SERVICE.FROM.
func (e *editing) rewriteHosts(text workload.Text) string {
	inCertificate := isCertificate(e.object) && (text.Field == "dnsNames" || text.Field == "commonName")
	var out strings.Builder
	for rest := text.Value.Text; ; {
		before, after, found := strings.Cut(rest, "."+e.From)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		done := out.String()
		start := len(done)
		for start > 0 && isNameByte(done[start-1]) {
			start--
		}
		service, namespace := objectRef{"Service", e.From, done[start:]}, e.From
		domain, isLong := strings.CutPrefix(after, ".svc")
		switch endsHere := after == "" || !isNameByte(after[0]) && after[0] != '.'; {
		case isLong && (domain == "" || !isNameByte(domain[0])), inCertificate && after == "":
			if e.shouldFollow(service, text) {
				namespace = e.To
			}
		case endsHere && (e.moves[service] || e.moves[objectRef{kind: service.kind, name: service.name}]):
			e.leave(text, ShortHost, "")
		}
		out.WriteString("." + namespace)
		rest = after
	}
}
