// Package fetch fetches Git, OCI, chart and URL sources as Flux would, with the user's own credentials.
package fetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// Fetcher fetches sources into a cache directory that any number of processes may share.
type Fetcher struct {
	// CacheDir defaults to "patchset" in the user's cache directory.
	CacheDir string
	// Client fetches url sources, and charts from an index.
	Client *http.Client
	// Progress gets a line for each download.
	Progress io.Writer

	trimming sync.Once
}

// Content is a fetched source.
type Content struct {
	Dir string
	// Revision is in Flux's form, such as main@sha1:HEX.
	Revision string
	// Unconfirmed is set if a tag could not be looked up, so that its last cached content was used.
	Unconfirmed error
}

// URL fetches a pinned file or archive.
func (f *Fetcher) URL(ctx context.Context, address, digest string) (Content, error) {
	return f.cached([]string{"url", address, digest}, func(dir string) (string, error) {
		f.reportProgress(address, "")
		return digest, download.Into(ctx, withNetrc(f.Client, false), address, digest, dir)
	})
}

// Download returns what a URL serves now, so that its digest can be pinned.
func (f *Fetcher) Download(ctx context.Context, address string) ([]byte, error) {
	f.reportProgress(address, "")
	return download.Bytes(ctx, withNetrc(f.Client, false), address)
}

func (f *Fetcher) reportProgress(address, ref string) {
	_, _ = fmt.Fprintln(f.Progress, "fetching", download.Redact(address), ref) // a failed progress line must not fail the fetch
}
