// Package namespace moves the objects of one namespace to another, with what refers to them.
package namespace

import (
	"cmp"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

const (
	rbac       = "rbac.authorization.k8s.io"
	kubeSystem = "kube-system"
)

// Request is a compiled spec.namespace.
type Request struct {
	To, From string
	Exclude  []*target.Target
	Mentions v1alpha1.Policy
	At       diag.Position
	// ToIsNew is true if the main source has nothing in To.
	ToIsNew bool
}

// Move is the plan for a namespace move. It is made from all objects before any of them changes.
type Move struct {
	Request
	// renamed is true if the Namespace object itself is renamed.
	renamed bool
	// fromIsStated is true if the user has named From, so that no other namespace can be meant.
	fromIsStated bool
	// assumed has the namespaces that bindings give for each ServiceAccount which has none in the input.
	assumed map[string]candidates
	moving  map[*manifest.Object]bool
	// moves has an entry for each input object that a reference can name, which says whether it moves.
	moves map[objectRef]bool
	// movingNames and stayingNames are the names of namespaced objects, for references that state no kind.
	movingNames, stayingNames map[string]bool
}

// objectRef identifies the object that a reference names.
type objectRef struct{ kind, namespace, name string }

// member is an input object with what planning needs to know about it.
type member struct {
	*manifest.Object
	scope schema.Scope
	// pinned is true if the object must stay where it is, for example because it is excluded.
	pinned bool
	// root is parsed only for bindings and Certificates, which name other objects.
	root *node.Node
}

func isNamespace(object *manifest.Object) bool {
	return object.Group == "" && object.Kind == "Namespace"
}

func isBinding(object *manifest.Object) bool {
	return object.Group == rbac && (object.Kind == "RoleBinding" || object.Kind == "ClusterRoleBinding")
}

func isCertificate(object *manifest.Object) bool {
	return object.Group == "cert-manager.io" && object.Kind == "Certificate"
}

// Plan decides what moves. The move is nil if the old namespace cannot be determined.
func Plan(request Request, objects []*manifest.Object, catalog *schema.Catalog, usage *limit.Usage) (*Move, diag.List) {
	members, err := inspect(request, objects, catalog, usage)
	fromIsStated, assumed := request.From != "", assumedBySubjects(members)
	if err == nil {
		request.From, err = origin(request, members, assumed)
	}
	if err != nil {
		return nil, diag.From(err, request.At)
	}
	m := &Move{
		Request: request, fromIsStated: fromIsStated, assumed: assumed,
		moving: map[*manifest.Object]bool{}, moves: map[objectRef]bool{},
		movingNames: map[string]bool{}, stayingNames: map[string]bool{},
	}
	for _, each := range members {
		m.decide(each)
	}
	if m.Mentions == "" {
		m.Mentions = v1alpha1.PolicyWarn
		if m.renamed && m.From != "default" && !strings.HasPrefix(m.From, "kube-") {
			m.Mentions = v1alpha1.PolicyRewrite // the old namespace no longer exists, so nothing can mean it
		}
	}
	return m, append(m.checkSealedSecrets(members), m.warnOfUnknownScopes(members)...)
}

func inspect(request Request, objects []*manifest.Object, catalog *schema.Catalog, usage *limit.Usage) ([]member, error) {
	members, scopes, systemRoles := make([]member, len(objects)), map[manifest.ID]schema.Scope{}, map[string]bool{}
	for _, object := range objects {
		if object.Group == rbac && object.Kind == "Role" && cmp.Or(object.Namespace, kubeSystem) == kubeSystem {
			systemRoles[object.Name] = true
		}
	}
	for i, object := range objects {
		var scopeErr, rootErr error
		kind, each := manifest.ID{Group: object.Group, Kind: object.Kind}, member{Object: object}
		if _, known := scopes[kind]; !known {
			scopes[kind], scopeErr = catalog.Scope(kind)
		}
		if isBinding(object) || isCertificate(object) {
			each.root, rootErr = object.Root(usage)
		}
		if err := cmp.Or(scopeErr, rootErr); err != nil {
			return nil, err
		}
		// A binding to a built-in Role of kube-system works only there.
		role := each.root.Get("roleRef")
		bindsSystemRole := object.Namespace == kubeSystem && role.Get("kind").Value() == "Role" && !systemRoles[role.Get("name").Value()]
		each.scope, each.pinned = scopes[kind], bindsSystemRole || target.AnyMatches(request.Exclude, object)
		members[i] = each
	}
	return members, nil
}

// decide records whether an object moves.
func (m *Move) decide(each member) {
	var moves bool
	switch {
	case each.pinned:
	case isNamespace(each.Object):
		moves = each.Name == m.From
		m.renamed = m.renamed || moves
	case each.Namespace == "":
		moves = each.scope != schema.ClusterWide
	default:
		moves = each.Namespace == m.From
	}
	if moves {
		m.moving[each.Object] = true
	}
	if each.scope != schema.ClusterWide {
		m.recordName(each.Name, moves)
	}
	if each.Group == "" || isCertificate(each.Object) {
		m.moves[objectRef{each.Kind, each.Namespace, each.Name}] = moves
	}
	// cert-manager creates this Secret in the Certificate's namespace.
	if secret := each.root.Get("spec", "secretName").Value(); secret != "" {
		m.moves[objectRef{"Secret", each.Namespace, secret}] = moves
		m.recordName(secret, moves)
	}
}

func (m *Move) recordName(name string, moves bool) {
	if moves {
		m.movingNames[name] = true
	} else {
		m.stayingNames[name] = true
	}
}

// mayMeanUnstated reports whether a reference may name an input object that states no namespace. Upstream often
// writes a stand-in such as system in these references, so any namespace may, unless From is known to be the one.
func (m *Move) mayMeanUnstated(to objectRef) bool {
	isBoundInFrom := to.kind == "ServiceAccount" && m.assumed[to.name][m.From]
	return to.namespace == m.From || !m.fromIsStated && !isBoundInFrom
}

// follows reports whether the object that a reference names moves. known is false if that is only a guess.
func (m *Move) follows(to objectRef) (moves, known bool) {
	if to == (objectRef{"Service", "default", "kubernetes"}) {
		return false, true // the API server's own Service
	}
	moves, known = m.moves[to]
	if !known && m.mayMeanUnstated(to) {
		moves, known = m.moves[objectRef{kind: to.kind, name: to.name}]
	}
	switch {
	case known:
		return moves, true
	case to.namespace != m.From || m.From == "":
		return false, true
	case m.renamed, to.kind == "ServiceAccount" && to.name == "default":
		return true, true
	}
	return false, m.From == kubeSystem
}
