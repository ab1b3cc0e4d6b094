package namespace

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

const sealedClusterWide = "sealedsecrets.bitnami.com/cluster-wide"

// checkSealedSecrets refuses to move a SealedSecret whose ciphertext is bound to its namespace.
func (m *Move) checkSealedSecrets(members []member) diag.List {
	var problems diag.List
	for _, each := range members {
		if each.Group != "bitnami.com" || each.Kind != "SealedSecret" || !m.moving[each.Object] {
			continue
		}
		// If the input names no namespace at all, the new one may well be the one that it was sealed for.
		sealedFor := cmp.Or(each.Namespace, m.From, m.To)
		if sealedFor != m.To && each.Annotations.Get(sealedClusterWide).Value() != "true" {
			problem := diag.Errorf(m.At, "the SealedSecret is sealed for the namespace %s, and could not be decrypted in %s", sealedFor, m.To).
				WithHint("seal it again with kubeseal --namespace %s or --scope cluster-wide, or list it under namespace.exclude", m.To)
			problem.Object = each.String()
			problems = append(problems, problem)
		}
	}
	return problems
}

// warnOfUnknownScopes returns one warning for all objects that get a namespace although they may be cluster-scoped.
func (m *Move) warnOfUnknownScopes(members []member) diag.List {
	var kinds, objects []string
	for _, each := range members {
		if m.moving[each.Object] && each.Namespace == "" && each.scope == schema.UnknownScope {
			kinds, objects = append(kinds, each.Kind), append(objects, each.String())
		}
	}
	if objects == nil {
		return nil
	}
	slices.Sort(kinds)
	return diag.List{diag.Warnf(m.At, "the namespace is set on %s of unknown scope: %s", diag.Count(len(objects), "object"), diag.Join(objects)).
		WithHint("add the CRDs of %s to schemas; list cluster-scoped objects under namespace.exclude", diag.Join(slices.Compact(kinds)))}
}
