package namespace

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Concerns reports whether the move may change the object. It is false for most CRDs, which then need not be parsed.
func (m *Move) Concerns(object *manifest.Object) bool {
	mentions := func(value *node.Node) bool { return m.From != "" && strings.Contains(value.Text, m.From) }
	if !object.IsCRD() || m.moving[object] || hasInjection(object) {
		return true
	}
	header := object.Header()
	return header.Get("metadata").Any(mentions) || len(header.Get("spec", "conversion").Entries()) > 1
}

func hasInjection(object *manifest.Object) bool {
	return object.Annotations.Get(injectFromCertificate) != nil || object.Annotations.Get(injectFromSecret) != nil
}

// Edit is what a move does to one object.
type Edit struct {
	Root      *node.Node
	Changes   []change.Change
	Leftovers []Leftover
}

// editing is the state of applying a move to one object.
type editing struct {
	*Move
	Edit
	object *manifest.Object
	// original is the object's tree before the move.
	original *node.Node
}

// Apply sets the namespace of an object that moves, and updates the references and mentions in any object.
func (m *Move) Apply(object *manifest.Object, root workload.Site) Edit {
	e := &editing{Move: m, object: object, original: root.Value}
	// These kinds can refer to an object that has no namespace in the input. Such a reference is updated
	// whichever namespace it names, so every string must be looked at.
	mayNameAny := isBinding(object) || hasInjection(object) || object.IsCRD() || strings.HasSuffix(object.Kind, "WebhookConfiguration") || object.Kind == "APIService"
	texts := workload.TextEditor{
		Concerns: func(text string) bool {
			return mayNameAny || m.From != "" && (object.IsSecret() || strings.Contains(text, m.From))
		},
		Replace: func(text workload.Text) (string, bool) { return e.rewrite(text), false },
	}
	if object.IsCRD() {
		spec := root.Child("spec")
		e.Root = root.Value.With("metadata", texts.Edit(root.Child("metadata")))
		if spec.Value.Get("conversion").Is(node.Map) {
			e.Root = e.Root.With("spec", spec.Value.With("conversion", texts.Edit(spec.Child("conversion"))))
		}
	} else {
		e.Root = texts.Edit(root)
	}
	e.Changes = texts.Changes
	e.moveItself()
	if isBinding(object) {
		e.qualifySubjects(root.Child("subjects"))
	}
	return e.Edit
}

func (e *editing) moveItself() {
	if !e.moving[e.object] {
		return
	}
	field := "namespace"
	if isNamespace(e.object) {
		field = "name"
	}
	e.Root = e.Root.With("metadata", e.set(e.Root.Get("metadata"), change.Path{}.Field("metadata"), field, e.To))
}

func (e *editing) set(owner *node.Node, path change.Path, field, text string) *node.Node {
	before, after := owner.Get(field), node.NewString(text)
	if before.Value() == text {
		return owner
	}
	if before.Is(node.String) && before.Text != "" {
		after = before.WithText(text)
	}
	e.Changes = append(e.Changes, change.Change{Path: path.Field(field), Before: before, After: after})
	return owner.With(field, after)
}

// qualifySubjects handles ServiceAccount subjects without a namespace, which default to the binding's.
// If only one of the binding and the account moves, the subject gets an explicit namespace.
func (e *editing) qualifySubjects(list workload.Site) {
	subjects := slices.Clone(e.Root.Get("subjects").Elements())
	bindingMoves := e.moving[e.object] && e.object.Kind == "RoleBinding"
	for i, subject := range subjects {
		if subject.Get("kind").Value() != "ServiceAccount" || subject.Get("namespace").Value() != "" {
			continue
		}
		account, path := objectRef{"ServiceAccount", e.object.Namespace, subject.Get("name").Value()}, list.Place.ItemPath(list.Path, subject, i)
		moves, inInput := e.moves[account]
		if !bindingMoves && moves {
			subjects[i] = e.set(subject, path, "namespace", e.To)
		} else if bindingMoves && inInput && !moves && account.namespace != "" {
			subjects[i] = e.set(subject, path, "namespace", account.namespace)
		}
	}
	if !slices.Equal(subjects, e.Root.Get("subjects").Elements()) {
		e.Root = e.Root.With("subjects", e.Root.Get("subjects").WithItems(subjects))
	}
}

// rewrite returns the value that a string has after the move.
func (e *editing) rewrite(text workload.Text) string {
	value := text.Value.Text
	isOwn := len(text.Path) == 2 && text.Path[0].Name == "metadata" && (text.Field == "namespace" || text.Field == "name")
	if isOwn {
		return value
	}
	if e.object.IsSecret() && text.Path[0].Name == "data" {
		return e.rewriteEncoded(text)
	}
	if to, before, after, isReference := e.reference(text); isReference {
		if e.shouldFollow(to, text) {
			return before + e.To + after
		}
		return value
	}
	if e.From == "" || e.From == e.To || !strings.Contains(value, e.From) {
		return value
	}
	// In Istio's FROM/SERVICE.FROM.svc, both follow or neither does.
	if host, found := strings.CutPrefix(value, e.From+"/"); found && strings.Contains(host, "."+e.From+".svc") {
		if moved := e.rewriteInside(text, host); moved != host {
			return e.To + "/" + moved
		}
		return value
	}
	rewritten, isMention := e.rewriteMention(text)
	if !isMention {
		var isReference bool
		if rewritten, isReference = e.rewriteNamespacedName(text); !isReference {
			return e.rewriteInside(text, value)
		}
	}
	switch {
	case otherSystem.MatchString(text.Setting().Name):
		e.leave(text, InText, "")
	case isMention && e.Mentions != v1alpha1.PolicyRewrite:
		e.leave(text, Mention, "")
	default:
		return rewritten
	}
	return value
}

// rewriteInside updates the references that may stand anywhere in a longer text.
func (e *editing) rewriteInside(text workload.Text, value string) string {
	if e.isMentionedInText(value) {
		e.leave(text, InText, "")
	}
	return e.rewriteTraefikNames(e.rewritePrincipals(text, e.rewriteHosts(text, value)))
}

// rewriteEncoded handles a Secret's data. Binary data stays, since another length could damage it.
func (e *editing) rewriteEncoded(text workload.Text) string {
	decoded, err := base64.StdEncoding.DecodeString(text.Value.Text)
	if err != nil || e.From == "" || e.From == e.To || !utf8.Valid(decoded) || slices.Contains(decoded, 0) {
		return text.Value.Text
	}
	if rewritten := e.rewriteInside(text, string(decoded)); rewritten != string(decoded) {
		return base64.StdEncoding.EncodeToString([]byte(rewritten))
	}
	return text.Value.Text
}
