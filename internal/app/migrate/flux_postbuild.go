package migrate

import (
	"context"
	"regexp"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// substituted matches what Flux's postBuild changes.
var substituted = regexp.MustCompile(`\$[{$]`)

// migrateForFlux drafts the PatchSet so that each placeholder is filled by the same Kustomization as before. Those of
// the Kustomization's own fields were its parent's. Those that are copied from a component were its own, and the
// parent, which applies the PatchSet, must leave them.
func (o *overlay) migrateForFlux(ctx context.Context, k fluxKustomization, original Original, from Origin) (Migration, error) {
	migration, err := o.migrate(ctx, original, from)
	if err != nil || !substituted.MatchString(migration.File.Text) {
		return migration, err
	}
	moved := k.edits("", from.Exact).With("components", k.spec.Get("components")).With("path", k.spec.Get("path")).With("sourceRef", k.sourceRef()).With("metadata", o.metadata)
	if substituted.MatchString(moved.YAML()) {
		if len(o.layers) > 1 {
			migration.Remarks = append(migration.Remarks, "if the Kustomization that applies the PatchSet has a postBuild, write $${NAME} "+
				"for each ${NAME} that was copied from a component, so that "+k.Name+" still fills it in")
		}
		return migration, nil
	}
	o.metadata = o.metadata.With("annotations", node.StringMap(map[string]string{variables.OptOutKey: "disabled"}))
	return o.migrate(ctx, original, from)
}
