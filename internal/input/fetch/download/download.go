// Package download fetches pinned files and archives over HTTP, within the limits on input.
package download

import (
	"bytes"
	"context"
	_ "crypto/sha256" // for go-digest
	_ "crypto/sha512" // for go-digest
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/registry"
)

// ErrRefused is wrapped by errors that a retry cannot fix: the content is too large, or cannot be
// unpacked safely.
var ErrRefused = errors.New("refused")

// Into fetches what a user's URL serves, checks its digest, and only then puts it into a directory:
// unpacked if its content is gzip, whatever its name, and otherwise as one file.
func Into(ctx context.Context, client *http.Client, address, pin, dir string) error {
	return fetch(ctx, client, address, pin, dir, func(file *os.File) error {
		head := make([]byte, 512)
		length, _ := file.ReadAt(head, 0) // a short file is not an error
		if http.DetectContentType(head[:length]) == "application/x-gzip" {
			return unpackFile(file, dir)
		}
		return errors.Join(file.Close(), os.Rename(file.Name(), filepath.Join(dir, fileName(address))))
	})
}

// Artifact is Into for a Flux artifact, which is always a .tar.gz.
func Artifact(ctx context.Context, address, pin, dir string) error {
	return fetch(ctx, http.DefaultClient, address, pin, dir, func(file *os.File) error { return unpackFile(file, dir) })
}

func unpackFile(file *os.File, dir string) error {
	return Unpack(io.NewSectionReader(file, 0, limit.InputBytes), dir)
}

func fetch(ctx context.Context, client *http.Client, address, pin, dir string, keep func(*os.File) error) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("fetching %s: %w", Redact(address), RedactError(err, address))
		}
	}()
	want, err := digest.Parse(pin)
	if err != nil {
		return fmt.Errorf("the digest %q is not sha256: and 64 hex digits", pin)
	}
	file, err := os.CreateTemp(filepath.Dir(dir), "download-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	digester := want.Algorithm().Digester()
	if err := get(ctx, client, address, io.MultiWriter(file, digester.Hash())); err != nil {
		return err
	}
	if got := digester.Digest(); got != want {
		return fmt.Errorf("its digest is %s, not the pinned %s; if it was meant to change, update the digest", got, want)
	}
	return keep(file)
}

func get(ctx context.Context, client *http.Client, address string, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Accept-Encoding", "identity") // the digest is of the bytes as they are stored
	private := *client
	private.CheckRedirect = checkRedirect
	response, err := private.Do(request)
	if err != nil {
		return registry.ExplainTLS(withoutURL(err))
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return errors.New("authentication failed; give the credentials in the URL or, outside the controller, in ~/.netrc")
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	size := response.ContentLength
	if size <= limit.InputBytes {
		size, err = io.Copy(out, io.LimitReader(response.Body, limit.InputBytes+1))
	}
	if size > limit.InputBytes {
		return fmt.Errorf("%w: %w", ErrRefused, limit.ExceededBytes("the download is", limit.InputBytes))
	}
	return err
}

// withoutURL drops the address that net/http puts in its errors. The caller names it already.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}

// checkRedirect removes the Referer header, in which net/http would pass the query on to the next server.
func checkRedirect(request *http.Request, via []*http.Request) error {
	const mostRedirects = 10 // as in net/http
	if len(via) >= mostRedirects {
		return fmt.Errorf("stopped after %d redirects", mostRedirects)
	}
	request.Header.Del("Referer")
	return nil
}

// Label returns the prefix for a URL's file names in messages: the archive's name, or "." for a single file.
func Label(address string) string {
	if name := path.Base(Redact(address)); !manifest.IsManifestName(name) {
		return name
	}
	return "."
}

// fileName returns the URL's file name, or a default if a directory listing would skip that name.
func fileName(address string) string {
	name := strings.TrimLeft(path.Base(Redact(address)), ".")
	if !manifest.IsManifestName(name) || !filepath.IsLocal(name) {
		return "manifests.yaml"
	}
	return name
}

// Bytes downloads a URL without checking a digest.
func Bytes(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	var content bytes.Buffer
	if err := get(ctx, client, address, &content); err != nil {
		return nil, fmt.Errorf("fetching %s: %w", Redact(address), RedactError(err, address))
	}
	return content.Bytes(), nil
}
