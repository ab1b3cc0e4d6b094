package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// Against compares a PatchSet that has rendered with what it gives for another version of its main source:
// a path, Stdin or a ref.
func (w *Workspace) Against(ctx context.Context, selected Selection, current Rendered, other string) (*report.Upgrade, error) {
	isFetched := current.Sources.Definition.Spec.SourceRef != nil
	_, statErr := os.Stat(other)
	isPlainName := statErr == nil && !strings.HasPrefix(other, ".") && !filepath.IsAbs(other)
	switch {
	case isPlainName && isFetched && current.Sources.MainRevision != "" && current.Sources.HasRef(ctx, other):
		return nil, Usagef("%[1]s is both a path here and a ref of the source; write ./%[1]s for the path, "+
			"and for the ref its full name, such as refs/tags/%[1]s, or run from another directory", other)
	case statErr == nil || other == Stdin || !isFetched:
		selected.Input, selected.Ref = other, ""
	default:
		selected.Input, selected.Ref = "", other
	}
	now, err := w.around(ctx, selected.File)
	if err != nil {
		return nil, err
	}
	defer now.checkout.Close()
	patchSet, err := project.Read(now.checkout.Entry(selected.File))
	if err != nil { // a pipe can be read only once
		patchSet = current.Sources.Project
	}
	request, _ := now.requestFor(patchSet.With(project.Arguments{Set: w.Set}), selected)
	request.Strict = new(false) // or a patch that is no longer needed would pass for a broken one
	result, err := pipeline.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	return report.NewUpgrade(current.Result.Result, result.Result, other, w.Strict || current.Sources.Definition.Spec.Strict)
}

// Since compares a PatchSet with itself at the merge base of a revision and HEAD. It also returns its result now, which is nil if it was deleted.
func (w *Workspace) Since(ctx context.Context, selected Selection, ref string) (*pipeline.Result, *report.Upgrade, error) {
	w, err := w.InRepositoryOf(ctx, selected.File)
	if err == nil {
		w, err = w.workingTree(ctx, nil)
	}
	if err != nil {
		return nil, nil, err
	}
	defer w.checkout.Close()
	earlier, err := w.mergeBase(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	defer earlier.checkout.Close()
	var before, now Rendered
	if !earlier.lacks(selected.File) {
		before, err = earlier.render(ctx, selected)
	}
	if err == nil && (before.Result == nil || !w.lacks(selected.File)) {
		now, err = w.render(ctx, selected)
	}
	if err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(w.checkSubmodules(now), earlier.checkSubmodules(before)); err != nil {
		return nil, nil, err
	}
	upgrade, err := report.Since(renderOf(before.Result), renderOf(now.Result), ref)
	return now.Result, upgrade, err
}

// checkSubmodules fails if a result lacks a submodule's files, since their objects would look added or removed.
func (w *Workspace) checkSubmodules(rendered Rendered) error {
	if rendered.Sources == nil {
		return nil
	}
	paths := w.localPaths(rendered.Sources.Project, rendered.Sources.Definition.Spec.Locations())
	for _, missing := range w.missingSubmodules(paths, rendered.Diagnostics) {
		return diag.Errorf(rendered.Sources.Definition.Origin.Position, "%s", missing.Message).WithHint("%s", missing.Hint)
	}
	return nil
}

func renderOf(result *pipeline.Result) *render.Result {
	if result == nil {
		return nil
	}
	return result.Result
}
