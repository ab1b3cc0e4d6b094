package namespace

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

const (
	injectFromCertificate = "cert-manager.io/inject-ca-from"
	injectFromSecret      = "cert-manager.io/inject-ca-from-secret"
	accountUser           = "system:serviceaccount:"
	istioNetworking       = "networking.istio.io"
)

// reference returns the object that a string names, and the text before and after its namespace.
func (e *editing) reference(text workload.Text) (to objectRef, before, after string, found bool) {
	owner, value := text.Owner, text.Value.Text
	kind := owner.Value.Get("kind").Value()
	switch {
	case strings.HasPrefix(value, accountUser) && (text.IsItem() && text.Field == "users" || text.Field == "name" && owner.Field == "subjects" && kind == "User"):
		namespace, name, found := strings.Cut(value[len(accountUser):], ":")
		return objectRef{"ServiceAccount", namespace, name}, accountUser, ":" + name, found
	case text.IsItem():
	case text.Field == "namespace" && owner.Field == "subjects" && kind == "ServiceAccount":
		return objectRef{kind, value, owner.Name()}, "", "", value != ""
	case text.Field == "namespace" && owner.Field == "service" && e.callsService(owner.Path):
		return objectRef{"Service", value, owner.Name()}, "", "", true
	case strings.HasSuffix(text.Field, "-secret-namespace"):
		// A CSI driver's Secret is often made by an operator. If it is not in the input, this is only a mention.
		to = objectRef{"Secret", value, owner.Value.Get(strings.TrimSuffix(text.Field, "space")).Value()}
		_, found = e.moves[to]
		return to, "", "", found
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
	if known || e.From == e.To {
		return moves
	}
	// A webhook server often creates its own CA Secret, in whatever namespace it runs in.
	if text.Field == injectFromSecret && e.callsMovingService() {
		return true
	}
	e.leave(text, Unknown, to.kind)
	return false
}

// callsMovingService reports whether the object is a webhook configuration, an APIService or a CRD whose Service moves.
func (e *editing) callsMovingService() bool {
	return e.original.Any(func(value *node.Node) bool {
		service := value.Get("service")
		moves, _ := e.follows(objectRef{"Service", service.Get("namespace").Value(), service.Get("name").Value()})
		return moves
	})
}

// rewriteNamespacedName handles FROM/NAME as the whole value of a flag, variable or annotation, or as one of
// Istio's gateways. The kind is not stated there, so the name must be that of an input object which moves.
func (e *editing) rewriteNamespacedName(text workload.Text) (rewritten string, isReference bool) {
	setting := text.Setting()
	name, hasPrefix := strings.CutPrefix(setting.Value, e.From+"/")
	isAnnotation := !text.IsItem() && strings.HasSuffix(strings.ToLower(text.Owner.Field), "annotations")
	isGateway := e.object.Group == istioNetworking && text.Field == "gateways"
	if !hasPrefix || !isAnnotation && !isGateway && !e.isFlagOrVariable(text) || imageSetting.MatchString(setting.Name) {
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

// rewriteTraefikNames updates FROM-NAME@kubernetescrd, by which Traefik's annotations and flags name a Middleware or the like.
func (e *editing) rewriteTraefikNames(value string) string {
	const provider = "@kubernetescrd"
	parts := strings.Split(value, provider)
	for i, part := range parts[:len(parts)-1] {
		start := strings.LastIndexAny(part, " \n\"',=[") + 1
		if name, hasPrefix := strings.CutPrefix(part[start:], e.From+"-"); hasPrefix && e.movingNames[name] {
			parts[i] = part[:start] + e.To + "-" + name
		}
	}
	return strings.Join(parts, provider)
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
