package load

import (
	"context"
	"errors"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

type locator func(v1alpha1.Location) (tree.Entry, error)

// resource is an entry of resources that has been located, but not read.
type resource struct {
	plan.Input
	spec v1alpha1.Resource
	located
	chart *chartUse
}

// locateResources claims each entry's path before any is read, since one may lie inside another.
func locateResources(compiler plan.Compiler, named claims, locate locator) []resource {
	resources := make([]resource, len(compiler.Definition.Spec.Resources))
	for i, spec := range compiler.Definition.Spec.Resources {
		each := resource{spec: spec}
		if each.Input, each.err = compiler.Resource(i); each.err == nil && spec.Objects == "" {
			if each.root, each.err = locate(spec.Location()); each.err == nil {
				each.Name = each.root.Name
				named.add(each.root)
			}
			each.chart = locateChart(spec, compiler.Definition.SpecOrigin().Field("resources").Item(i), named, locate)
		}
		resources[i] = each
	}
	return resources
}

func (r *reading) resource(ctx context.Context, each resource, skip claims) plan.Part {
	var notes diag.List
	switch {
	case each.err != nil || each.spec.Objects != "":
	case each.spec.ConfigMap != nil:
		notes, each.err = r.readConfigMap(&each, skip)
	case each.chart != nil:
		var templated plan.Input
		templated, notes, each.err = r.chartAt(ctx, each.root, each.chart)
		each.Documents, each.Chart = templated.Documents, templated.Chart
	default:
		each.Documents, each.err = r.manifests(ctx, each.root, each.spec.Ignore, skip)
	}
	// Git keeps no empty directory, so one that was emptied is missing.
	if each.Optional && errors.Is(each.err, tree.ErrNoSuchPath) && !each.exists() {
		each.err = nil
	}
	each.Unread = each.err != nil
	return plan.Part{Inputs: []plan.Input{each.Input}, Problems: append(diag.From(each.err, each.Entry.At), notes...)}
}

func (r *reading) readConfigMap(each *resource, skip claims) (notes diag.List, err error) {
	units, err := r.list(each.root, tree.Selection{Ignore: each.spec.Ignore, Flat: true}, skip)
	if err != nil {
		return nil, err
	}
	var files []manifest.File
	for _, u := range units {
		if u.IsDirectory {
			notes = append(notes, diag.Notef(each.Entry.At, "the directory %s is left out: a ConfigMap's keys have no /", u.Name).
				WithHint("give it a ConfigMap of its own, or name it under ignore"))
			continue
		}
		file, err := r.file(u.Entry)
		if err != nil {
			return nil, err
		}
		files, each.Files = append(files, file), append(each.Files, file.Name)
	}
	if len(files) == 0 {
		return notes, nil
	}
	document, err := plan.ConfigMap(*each.spec.ConfigMap, files, diag.Position{File: each.root.Name})
	each.Documents = []manifest.Document{document}
	return notes, err
}

// exists tells a missing chart from a missing file of values.
func (r resource) exists() bool {
	if r.chart == nil {
		return false
	}
	_, err := r.root.Stat()
	return err == nil
}
