package privilege

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// grant is a role that a binding gives to one subject, in a namespace or, without one, in the whole cluster.
type grant struct {
	subject   string
	role      manifest.ID
	namespace string
	// isNamespaced is true for a RoleBinding, whose namespace may be left to Flux or Argo CD.
	isNamespaced bool
}

type binding struct {
	id manifest.ID
	grant
}

// rbac is the roles and bindings of one set of objects.
type rbac struct {
	roles    []manifest.ID
	rules    map[manifest.ID][]rbacv1.PolicyRule
	bindings []binding

	bySubject map[string][]grant
	byRole    map[manifest.ID][]grant
}

// InRBAC finds new bindings, and rules that a role gains and that its subjects did not have through another.
func InRBAC(before, after []*manifest.Object) ([]Gain, error) {
	old, oldErr := readRBAC(before)
	updated, err := readRBAC(after)
	if err = cmp.Or(oldErr, err); err != nil {
		return nil, err
	}
	var gains []Gain
	for _, each := range updated.bindings {
		rules := updated.rules[each.role]
		addsNothing := len(rules) > 0 && len(uncovered(old.heldBy(each.grant), rules)) == 0
		if !slices.Contains(old.bySubject[each.subject], each.grant) && !addsNothing {
			gains = append(gains, Gain{Type: Binding, Object: each.id, Message: fmt.Sprintf("gives %s/%s to %s", each.role.Kind, each.role.Name, each.subject)})
		}
	}
	for _, role := range updated.roles {
		for _, line := range describe(updated.gainedRules(role, old)) {
			gains = append(gains, Gain{Type: Rule, Object: role, Message: line})
		}
	}
	return gains, nil
}

// gainedRules returns the rules of a role that are new, broken down to one verb and resource each.
func (r *rbac) gainedRules(role manifest.ID, old *rbac) []rbacv1.PolicyRule {
	oldRules, existed := old.rules[role]
	added := uncovered(oldRules, r.rules[role])
	if len(added) == 0 {
		return nil
	}
	if grants := r.byRole[role]; len(grants) > 0 {
		var gained []rbacv1.PolicyRule
		for _, each := range grants {
			gained = append(gained, uncovered(old.heldBy(each), added)...)
		}
		return gained
	}
	// A new role that nothing here binds may be an old one under another name.
	for _, gone := range old.roles {
		if _, stays := r.rules[gone]; !existed && !stays && gone.Kind == role.Kind && gone.Namespace == role.Namespace {
			added = uncovered(old.rules[gone], added)
		}
	}
	return added
}

// heldBy returns the rules that a grant's subject has wherever that grant applies.
func (r *rbac) heldBy(wanted grant) []rbacv1.PolicyRule {
	var rules []rbacv1.PolicyRule
	for _, each := range r.bySubject[wanted.subject] {
		if !each.isNamespaced || wanted.isNamespaced && each.namespace == wanted.namespace {
			rules = append(rules, r.rules[each.role]...)
		}
	}
	return rules
}

func uncovered(held, wanted []rbacv1.PolicyRule) []rbacv1.PolicyRule {
	_, rules := validation.Covers(held, wanted)
	return rules
}

func readRBAC(objects []*manifest.Object) (*rbac, error) {
	r := &rbac{rules: map[manifest.ID][]rbacv1.PolicyRule{}, bySubject: map[string][]grant{}, byRole: map[manifest.ID][]grant{}}
	for _, object := range objects {
		if object.Group != rbacv1.GroupName {
			continue
		}
		root, err := object.Root(limit.NewUsage())
		if err != nil {
			return nil, err
		}
		var fields struct {
			Rules    []rbacv1.PolicyRule `json:"rules"`
			Subjects []rbacv1.Subject    `json:"subjects"`
			RoleRef  rbacv1.RoleRef      `json:"roleRef"`
		}
		text, _ := root.MarshalJSON()     // every node has a JSON form
		_ = json.Unmarshal(text, &fields) // a placeholder in place of a list stays empty, and the rest is read
		switch object.Kind {
		case "Role", "ClusterRole":
			id := roleID(object.Kind, object.Namespace, object.Name)
			r.roles, r.rules[id] = append(r.roles, id), fields.Rules
		case "RoleBinding", "ClusterRoleBinding":
			r.addBinding(object.ID, fields.RoleRef, fields.Subjects)
		}
	}
	return r, nil
}

func roleID(kind, namespace, name string) manifest.ID {
	if kind == "ClusterRole" {
		namespace = ""
	}
	return manifest.ID{Group: rbacv1.GroupName, Kind: kind, Namespace: namespace, Name: name}
}

func (r *rbac) addBinding(id manifest.ID, role rbacv1.RoleRef, subjects []rbacv1.Subject) {
	for _, subject := range subjects {
		each := grant{role: roleID(role.Kind, id.Namespace, role.Name), isNamespaced: id.Kind == "RoleBinding"}
		if each.isNamespaced {
			each.namespace = id.Namespace
		}
		who := manifest.ID{Kind: subject.Kind, Name: subject.Name}
		if subject.Kind == rbacv1.ServiceAccountKind {
			who.Namespace = cmp.Or(subject.Namespace, each.namespace)
		}
		each.subject = who.String()
		r.bindings = append(r.bindings, binding{id: id, grant: each})
		r.bySubject[each.subject], r.byRole[each.role] = append(r.bySubject[each.subject], each), append(r.byRole[each.role], each)
	}
}
