package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/temporary"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// errNotFetched ends an attempt that needs a source which is not there yet.
var errNotFetched = errors.New("it is still being fetched")

// renderFetcher gives one render its sources and the cluster's CRDs.
type renderFetcher struct {
	*Reconciler
	inputs *inputs
	state  *renderState

	lock sync.Mutex
	// joined has each download that the render has needed, and awaited those that it has yet to wait for.
	joined  map[string]*transfer
	awaited []*transfer
	// charts are the sources that HelmReleases' charts were read from, and owned those that the render needs made.
	charts map[source.Key]input
	owned  map[source.Key]bool
	// templated says what the charts of the last attempt saw of the cluster.
	templated []v1alpha1.ChartStatus
	// groups are those in which a CRD was looked up. crdErr is the first lookup that failed, which is worth a retry.
	groups []string
	crdErr error
}

func (f *renderFetcher) close() {
	for _, t := range f.joined {
		f.downloads.leave(t)
	}
}

func (f *renderFetcher) resolve(_ context.Context, key source.Key) (load.Source, error) {
	label := key.Name
	if key.IsURL() {
		label = download.Label(key.URL)
	}
	return f.onDemand(f.inputs.byKey[key], label), nil
}

// onDemand returns a source that is downloaded only if something of it is not in the cache.
func (f *renderFetcher) onDemand(wanted input, label string) load.Source {
	return load.Source{Root: tree.OnDemand(wanted.id, label, func() (string, error) {
		f.lock.Lock()
		defer f.lock.Unlock()
		t := f.joined[wanted.id]
		if t == nil {
			t = f.downloads.join(wanted)
			f.joined[wanted.id], f.awaited = t, append(f.awaited, t)
		}
		if slices.Contains(f.awaited, t) {
			return "", temporary.Mark(errNotFetched)
		}
		return t.dir, nil
	})}
}

// awaitDownloads waits for those that the last attempt started.
func (f *renderFetcher) awaitDownloads(ctx context.Context) error {
	for _, t := range f.awaited {
		select {
		case <-t.done:
			if t.err != nil {
				return fetchFailure(t.wanted, t.err)
			}
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
				f.downloads.retire(t) // or overlapping renders would keep joining a dead connection
			}
			return fetchFailure(t.wanted, fmt.Errorf("%s: %w", download.Redact(t.wanted.address), errNotFetched))
		}
	}
	f.awaited = nil
	return nil
}

func fetchFailure(wanted input, err error) error {
	if wanted.URL == "" {
		err = fmt.Errorf("%s/%s: %w", wanted.Kind, wanted.Name, err)
	}
	switch {
	case errors.Is(err, download.ErrInternalAddress):
		return stall(v1alpha1.AccessDeniedReason, "%w", err)
	case errors.Is(err, download.ErrRefused):
		return stall(v1alpha1.FetchFailedReason, "%w", err)
	}
	return retry(v1alpha1.FetchFailedReason, "%w", err)
}

func (f *renderFetcher) clusterCRD(ctx context.Context, group, kind string) (*manifest.Object, error) {
	crd, err := f.inputs.crds.find(ctx, f.live, group, kind)
	f.lock.Lock()
	defer f.lock.Unlock()
	if i, found := slices.BinarySearch(f.groups, group); !found {
		f.groups = slices.Insert(f.groups, i, group)
	}
	if err != nil {
		err = retry(v1alpha1.FetchFailedReason, "reading the cluster's CRD for %s: %w", kind, err)
		f.crdErr = cmp.Or(f.crdErr, err)
	}
	return crd, err
}
