package report

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// shownValue returns a value of an object without what is secret.
func shownValue(hideSecrets func(string) string, id manifest.ID, path change.Path, value *node.Node) *node.Node {
	return change.Mask(id, path, value).Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		if hidden := hideSecrets(scalar.Text); hidden != scalar.Text {
			return node.NewString(hidden)
		}
		return scalar
	})
}

// shownPath returns a path without what is secret, since it names a list's items by their values.
func shownPath(hideSecrets func(string) string, path change.Path) change.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Name = hideSecrets(path[i].Name)
	}
	return path
}

func hideSecretsOf(current, other *render.Result) func(string) string {
	return slices.Concat(current.Secrets, other.Secrets).Hide
}

// hideSecrets masks names and paths, which the report needs as they are while it is made.
func (o *Object) hideSecrets(result *render.Result) {
	o.ID = result.ShownID(o.ID)
	for i, c := range o.Changes {
		o.Changes[i].Path = shownPath(result.Secrets.Hide, c.Path)
	}
	for i, list := range o.Lists {
		o.Lists[i].Path = shownPath(result.Secrets.Hide, list.Path)
	}
}

// hideSecrets masks names, paths and messages. Values and diffs are masked as they are added.
func (u *Upgrade) hideSecrets(current, other *render.Result) {
	if current == nil || len(current.Secrets)+len(other.Secrets) == 0 {
		return
	}
	hide := hideSecretsOf(current, other)
	hideName := func(id *manifest.ID) { *id = other.ShownID(current.ShownID(*id)) }
	for i := range u.Objects {
		hideName(&u.Objects[i].ID)
	}
	for i := range u.Refusals {
		u.Refusals[i].hideSecrets(current, other)
	}
	for i, gain := range u.Privileges {
		hideName(&u.Privileges[i].Object)
		u.Privileges[i].Message = hide(gain.Message)
	}
	for _, patch := range u.Patches {
		for _, fields := range [][]Field{patch.Needless, patch.Overwritten, patch.Shifted, patch.Missed, patch.Uncompared} {
			for i := range fields {
				hideName(&fields[i].Object)
				fields[i].Path = shownPath(hide, fields[i].Path)
			}
		}
		for i := range patch.Unchecked {
			hideName(&patch.Unchecked[i].Object)
		}
	}
}

func (r *Refusal) hideSecrets(current, other *render.Result) {
	hide := hideSecretsOf(current, other)
	r.Object, r.Path, r.Message, r.Hint = other.ShownID(current.ShownID(r.Object)), shownPath(hide, r.Path), hide(r.Message), hide(r.Hint)
}

// hideSecretsInRefusals masks one PatchSet's secrets in what the CRDs of the others refuse of its objects.
func hideSecretsInRefusals(all []Versions, of Versions) {
	for _, each := range all {
		for i, refusal := range each.Upgrade.Refusals {
			if refusal.PatchSet == of.Label {
				each.Upgrade.Refusals[i].hideSecrets(cmp.Or(of.Before, &render.Result{}), cmp.Or(of.Now, &render.Result{}))
			}
		}
	}
}
