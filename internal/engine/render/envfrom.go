package render

import (
	"slices"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// envSourceFinder returns a merge.Options.FindEnvSources that the attempts of one patch can share.
func (r *renderer) envSourceFinder() func(manifest.ID) []*manifest.Object {
	var lock sync.Mutex // the index builds its tables on demand
	return func(reference manifest.ID) []*manifest.Object {
		lock.Lock()
		defer lock.Unlock()
		return r.objectsAt(r.findEnvSources(reference))
	}
}

// findEnvSources returns the positions of the objects that a reference may mean. An object without a
// namespace may be applied to any namespace, but an exact match comes first.
func (r *renderer) findEnvSources(reference manifest.ID) []int {
	withNamespace := func(positions []int, namespace string) []int {
		return slices.DeleteFunc(slices.Clone(positions), func(position int) bool { return r.index.At(position).Namespace != namespace })
	}
	found := r.index.Find(target.Exactly(reference), nil)
	if exact := withNamespace(found, reference.Namespace); len(exact) > 0 {
		return exact[len(exact)-1:] // a Helm hook and an ordinary object of the same name are one object in the cluster
	}
	if reference.Namespace == "" {
		return found
	}
	reference.Namespace = ""
	return withNamespace(r.index.Find(target.Exactly(reference), nil), "")
}

// checkImportedVariables refuses a change to a ConfigMap's value after an edit of env has started from it.
// The container would never see that change.
func (r *renderer) checkImportedVariables(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	for _, a := range attempts {
		for _, variable := range a.found.imports {
			for _, position := range r.findEnvSources(variable.Source.ID) {
				source := r.Objects[position]
				if source.importedBy == nil {
					source.importedBy = map[string]*plan.Patch{}
				}
				source.importedBy[variable.Key] = patch
			}
		}
	}
	for _, a := range attempts {
		importedBy := r.Objects[a.position].importedBy
		if importedBy == nil || a.result == nil || a.result == a.object {
			continue
		}
		// Both have been opened, and so cannot fail now.
		before, _ := a.object.Root(r.Usage)
		after, _ := a.result.Root(r.Usage)
		for _, field := range before.Get("data").Entries() {
			if earlier := importedBy[field.Name]; earlier != nil && !node.Equal(field.Value, after.Get("data", field.Name)) {
				problem := diag.Errorf(document.Start, "the patch %q has edited a copy of this value in a container's env, which hides this change", earlier.Name).
					WithHint("change the ConfigMap in a patch that comes before it; patchesFrom applies first, in its order")
				problem.Object, problem.Field = a.object.String(), change.Path{}.Field("data").Field(field.Name).String()
				r.reportAbout(patch, problem)
			}
		}
	}
}
