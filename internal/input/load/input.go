package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func (l *loader) mainInput(ctx context.Context) plan.Input {
	if l.Main != nil {
		input, err := l.Main.load(ctx, l)
		return l.checked(input, err, diag.Position{})
	}
	var input plan.Input
	if spec := l.Definition.Spec; len(spec.Resources) > 0 && spec.Location == (v1alpha1.Location{}) {
		return l.checked(input, errors.New("with resources, the main source must be stated: give spec.path, sourceRef or url"),
			l.Definition.SpecOrigin().Field("resources").Position)
	}
	root, err := l.locate(ctx, l.Definition.Spec.Location)
	if err == nil {
		input, err = l.mainAt(ctx, root)
	}
	return l.checked(input, err, l.Definition.SpecOrigin().Field("path").Position)
}

// checked empties an input that could not be read whole: patches would only miss what is not there.
func (l *loader) checked(input plan.Input, err error, at diag.Position) plan.Input {
	if l.fail(err, at); err != nil {
		input.Documents, input.Unread = nil, true
	}
	return input
}

func (l *loader) mainAt(ctx context.Context, root tree.Entry) (plan.Input, error) {
	r := l.reading(ctx)
	l.named.add(root)
	if l.mainChart != nil {
		return l.keepProblems(r.chartAt(ctx, root, l.mainChart))
	}
	documents, err := r.manifests(ctx, root, l.Definition.Spec.Ignore, l.named)
	return plan.Input{Name: root.Name, Documents: documents}, err
}

func (l *loader) keepProblems(input plan.Input, problems diag.List, err error) (plan.Input, error) {
	l.job.Problems = append(l.job.Problems, problems...)
	return input, err
}

// manifests reads a file or directory of objects.
func (r *reading) manifests(ctx context.Context, root tree.Entry, ignore string, skip claims) ([]manifest.Document, error) {
	units, err := r.list(root, tree.Selection{Ignore: ignore, Kustomizations: true}, skip)
	if err != nil {
		return nil, err
	}
	scans, err := r.scanAll(ctx, units)
	if err != nil {
		return nil, err
	}
	documents := manifest.Parse(scans, r.job.Usage)
	if len(units) > 0 && units[0].Path != "" {
		documents = r.withoutOwnFile(documents)
	}
	if err := refuseChart(documents); err != nil {
		return nil, err
	}
	return documents, nil
}

// scanAll reads files on all cores, but builds one kustomization at a time: their size is not known.
func (r *reading) scanAll(ctx context.Context, units []unit) ([]*manifest.Scan, error) {
	results := parallel.Map(units, func(u unit) made[*manifest.Scan] {
		if u.Kustomization != "" {
			return made[*manifest.Scan]{}
		}
		return r.scan(u, u.Read)
	})
	scans, problems := make([]*manifest.Scan, len(units)), make([]error, len(units))
	for i, u := range units {
		if u.Kustomization != "" {
			r.noteComponent(u)
			results[i] = r.scan(u, func(usage *limit.Usage) (manifest.File, error) {
				return kustomize.Build(ctx, u.Entry, kustomize.Options{AllowRemoteBases: r.AllowRemoteBases}, child.Call{Usage: usage, Pool: r.Children})
			})
		}
		if scans[i], problems[i] = results[i].chargedTo(r, u.Entry); errors.Is(problems[i], limit.ErrExceeded) || ctx.Err() != nil {
			return nil, cmp.Or(errors.Join(problems...), ctx.Err())
		}
	}
	return scans, errors.Join(problems...)
}

// noteComponent is for one that a plain directory holds. Any fault in its file is kustomize's to report.
func (r *reading) noteComponent(u unit) {
	if u.Path == "" || u.Path == ".." {
		return
	}
	for _, document := range r.parsed(unit{Entry: u.Child(u.Kustomization)}).value.trees {
		if document.Root.Get("kind").Value() == "Component" {
			r.job.Problems = append(r.job.Problems, diag.Notef(document.Start, "this Component lies in a plain directory, where it changes nothing").
				WithHint("list it under the components of a kustomization, or leave it out with ignore"))
		}
	}
}

func (r *reading) scan(u unit, read func(*limit.Usage) (manifest.File, error)) made[*manifest.Scan] {
	return produce(r, u.Entry, fmt.Sprint("objects ", r.AllowRemoteBases), func(usage *limit.Usage) (*manifest.Scan, error) {
		file, err := read(usage)
		if err != nil {
			return nil, err
		}
		return manifest.NewScan(file, usage)
	})
}

// withoutOwnFile leaves out a file that holds this very PatchSet. A fetched copy of the repository
// that it lives in has one, and so must give the same result as a checkout.
func (l *loader) withoutOwnFile(documents []manifest.Document) []manifest.Document {
	isOwn := func(object *manifest.Object) bool {
		sameNamespace := object.Namespace == "" || l.Definition.Namespace == "" || object.Namespace == l.Definition.Namespace
		return object.Kind == v1alpha1.Kind && object.Group == v1alpha1.Group && object.Name == l.Definition.Name && sameNamespace
	}
	for _, document := range documents {
		if file := document.Start.File; slices.ContainsFunc(document.Objects, isOwn) && manifest.IsManifestName(file) {
			return slices.DeleteFunc(slices.Clone(documents), func(other manifest.Document) bool { return other.Start.File == file })
		}
	}
	return documents
}
