package fetch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/patchset-dev/patchset/internal/registry"
)

// lookUpTimeout limits the lookup of a tag that has a cached fallback.
const lookUpTimeout = 10 * time.Second

// errNoSuchRef means that the remote is reachable but does not have the ref.
var errNoSuchRef = errors.New("it has no ref")

// tagged looks a tag up and fetches its current content. If the remote is unreachable, it returns the
// content that was last cached for the tag.
func (f *Fetcher) tagged(ctx context.Context, key []string, lookUp func(context.Context) error, get func() (Content, error)) (Content, error) {
	root, _ := f.root() // get reports this error
	pointer := filepath.Join(root, nameOf(key))
	last, readErr := os.ReadFile(pointer)
	if readErr == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, lookUpTimeout)
		defer cancel()
	}
	if err := lookUp(ctx); err != nil {
		content, found := readEntry(filepath.Join(root, filepath.Base(string(last))))
		if !found || errors.Is(err, errNoSuchRef) || registry.IsNotFound(err) {
			return Content{}, err
		}
		markUsed(pointer)
		content.Unconfirmed = err
		return content, nil
	}
	content, err := get()
	if err == nil {
		_ = os.WriteFile(pointer, []byte(filepath.Base(filepath.Dir(content.Dir))), 0o600) // without it, only the fallback is lost
	}
	return content, err
}
