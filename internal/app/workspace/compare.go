package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/render"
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
	request, _ := w.requestFor(current.Sources.Project, selected)
	request.Strict = new(false) // or a patch that is no longer needed would pass for a broken one
	result, err := pipeline.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	return report.NewUpgrade(current.Result.Result, result.Result, other, w.Strict || current.Sources.Definition.Spec.Strict)
}

// Since compares a PatchSet with itself at a commit. It also returns its result now, which is nil if it was deleted.
func (w *Workspace) Since(ctx context.Context, selected Selection, ref string) (*pipeline.Result, *report.Upgrade, error) {
	w, err := w.InRepositoryOf(selected.File)
	if err != nil {
		return nil, nil, err
	}
	earlier, remove, err := w.atCommit(ref)
	if err != nil {
		return nil, nil, err
	}
	defer remove()
	var before, now Rendered
	if !earlier.lacks(selected.File) {
		before, err = earlier.Render(ctx, selected)
	}
	if err == nil && (before.Result == nil || !w.lacks(selected.File)) {
		now, err = w.Render(ctx, selected)
	}
	if err != nil {
		return nil, nil, err
	}
	upgrade, err := report.Since(renderOf(before.Result), renderOf(now.Result), ref)
	return now.Result, upgrade, err
}

func renderOf(result *pipeline.Result) *render.Result {
	if result == nil {
		return nil
	}
	return result.Result
}
