package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// fetching fetches one source.
type fetching struct {
	*Sources
	isMain bool
	// spec is the same for two sources that fetch the same.
	spec  string
	notes *diag.List
}

func (f fetching) url(ctx context.Context, key source.Key) (tree.Entry, error) {
	f.spec = key.Digest
	dir, err := f.fetch(key.URL, true, func(string) (fetch.Content, error) {
		return f.Fetcher.URL(ctx, key.URL, key.Digest)
	})
	if err != nil {
		return tree.Entry{}, err
	}
	return tree.Open(dir, download.Label(key.URL))
}

func (f fetching) object(ctx context.Context, object *manifest.Object) (tree.Entry, error) {
	if !specOf(object).Get("verify").Absent() {
		return tree.Entry{}, errors.New("it asks for verify, which only Flux can do, and is not fetched unverified; " +
			"verify a copy yourself and pass it with --source")
	}
	f.spec = object.Kind + specOf(object).With("interval", nil).Fingerprint()
	if atOtherRef := f.isMain && f.Ref != ""; object.Kind == sourcev1.GitRepositoryKind && f.Checkout != nil && !atOtherRef {
		if _, err := decodeSpec[sourcev1.GitRepositorySpec](object); err != nil {
			return tree.Entry{}, err
		}
		if dir, label := f.Checkout(specOf(object).Get("url").Value()); dir != "" {
			root, err := f.openAsFlux(dir, cmp.Or(label, object.Name), object)
			return root.AsCheckedOut(specOf(object)), err
		}
	}
	if object.Kind == sourcev1.HelmChartKind {
		return f.chart(ctx, object)
	}
	get := f.oci
	if object.Kind == sourcev1.GitRepositoryKind {
		get = f.git
	}
	dir, err := get(ctx, object)
	if err != nil {
		return tree.Entry{}, err
	}
	return f.openAsFlux(dir, object.Name, object)
}

func (f fetching) git(ctx context.Context, object *manifest.Object) (string, error) {
	spec, err := decodeSpec[sourcev1.GitRepositorySpec](object)
	if err != nil {
		return "", err
	}
	return f.fetch(spec.URL, fetch.GitIsPinned(spec.Reference), func(ref string) (fetch.Content, error) {
		return f.Fetcher.Git(ctx, spec, ref)
	})
}

func (f fetching) oci(ctx context.Context, object *manifest.Object) (string, error) {
	spec, err := decodeSpec[sourcev1.OCIRepositorySpec](object)
	if err != nil {
		return "", err
	}
	return f.fetch(spec.URL, fetch.OCIIsPinned(spec.Reference), func(ref string) (fetch.Content, error) {
		return f.Fetcher.OCI(ctx, spec, ref)
	})
}

func (f fetching) chart(ctx context.Context, object *manifest.Object) (tree.Entry, error) {
	spec, err := decodeSpec[sourcev1.HelmChartSpec](object)
	if err != nil {
		return tree.Entry{}, err
	}
	if spec.SourceRef.Kind != sourcev1.HelmRepositoryKind {
		return tree.Entry{}, fmt.Errorf("only Flux builds a chart from a %s; name that source in the PatchSet's sourceRef, and the chart in its path", spec.SourceRef.Kind)
	}
	repository, err := f.find(source.Key{Kind: spec.SourceRef.Kind, Namespace: object.Namespace, Name: spec.SourceRef.Name})
	if repository == nil {
		return tree.Entry{}, cmp.Or(err, fmt.Errorf("its HelmRepository %s cannot be found: add it to %s", spec.SourceRef.Name, f.File.Name))
	}
	chart := fetch.Chart{HelmChartSpec: spec, Admit: func(address string) error { return f.admit(address, true) }}
	if chart.Repository, err = decodeSpec[sourcev1.HelmRepositorySpec](repository); err != nil {
		return tree.Entry{}, fmt.Errorf("%s: %w", repository, err)
	}
	dir, err := f.fetch(chart.URL(), chart.IsPinned(), func(version string) (fetch.Content, error) {
		chart.Version = cmp.Or(version, chart.Version)
		return f.Fetcher.Chart(ctx, chart)
	})
	if err != nil {
		return tree.Entry{}, err
	}
	return tree.Open(dir, object.Name)
}

func (f fetching) admit(url string, pinned bool) error {
	if f.Policy == nil {
		return nil
	}
	return f.Policy.Admit(url, pinned)
}

// UnfilledURLError is for a source whose URL has a placeholder.
type UnfilledURLError struct{ Variable string }

func (e UnfilledURLError) Error() string {
	return "the source's url has the placeholder ${" + e.Variable + "}, which nothing has filled"
}

func (f fetching) fetch(url string, pinned bool, get func(ref string) (fetch.Content, error)) (dir string, err error) {
	if names := variables.NamesIn(url); names != nil {
		return "", UnfilledURLError{names[0]}
	}
	if err := f.admit(url, pinned); err != nil {
		return "", err
	}
	ref := ""
	if f.isMain {
		ref = f.Ref
	}
	content, err := once(f.Shared, fmt.Sprintf("fetch %q %q %q", url, f.spec, ref), func() (fetch.Content, error) { return get(ref) })
	if f.isMain {
		f.MainURL, f.MainRevision = download.Redact(url), content.Revision
	}
	if content.Unconfirmed != nil {
		*f.notes = append(*f.notes, diag.Notef(diag.Position{File: f.File.Name},
			"%s could not be reached, so the tag is read from the cache, as %s", download.Redact(url), content.Revision).WithHint("%v", content.Unconfirmed))
	}
	return content.Dir, err
}
