package controllers

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// downloads fetches each source once, however many renders wait for it, and keeps it while any uses it.
type downloads struct {
	scratch   string
	urlClient *http.Client
	counter   prometheus.Counter

	lock    sync.Mutex
	current map[string]*transfer
	started int
}

// transfer is one download. Its error is set once done is closed.
type transfer struct {
	wanted input
	dir    string
	done   chan struct{}
	err    error

	users int
	end   context.CancelFunc
}

// newDownloads deletes the files that a killed process left. The directory is named after the storage path, since
// several controllers may share a temporary directory.
func newDownloads(storagePath string, allowed download.AllowList, counter prometheus.Counter) (*downloads, error) {
	scratch := filepath.Join(os.TempDir(), fmt.Sprintf("%s-%.6x", Name, sha256.Sum256([]byte(storagePath))))
	d := &downloads{scratch: scratch, urlClient: download.NewGuardedClient(allowed), counter: counter, current: map[string]*transfer{}}
	return d, errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700))
}

// join returns the source's download, which it starts if need be. The caller must leave it.
func (d *downloads) join(wanted input) *transfer {
	d.lock.Lock()
	defer d.lock.Unlock()
	t := d.current[wanted.id]
	if t == nil {
		ctx, end := context.WithCancel(context.Background())
		d.started++
		t = &transfer{wanted: wanted, dir: filepath.Join(d.scratch, "source-"+strconv.Itoa(d.started)), done: make(chan struct{}), end: end}
		d.current[wanted.id] = t
		go d.run(ctx, t)
	}
	t.users++
	return t
}

func (d *downloads) run(ctx context.Context, t *transfer) {
	d.counter.Inc()
	if t.err = d.fetch(ctx, t); t.err != nil {
		d.retire(t)
	}
	close(t.done)
	<-ctx.Done()
	_ = os.RemoveAll(t.dir) // on failure, the next start of the controller deletes it
}

func (d *downloads) fetch(ctx context.Context, t *transfer) error {
	if err := os.MkdirAll(t.dir, 0o700); err != nil {
		return err
	}
	if t.wanted.URL == "" {
		return download.Artifact(ctx, t.wanted.address, t.wanted.Digest, t.dir)
	}
	return download.Into(ctx, d.urlClient, t.wanted.address, t.wanted.Digest, t.dir)
}

// retire makes the next render start a download of its own. Those that wait for this one go on waiting.
func (d *downloads) retire(t *transfer) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.unlist(t)
}

func (d *downloads) unlist(t *transfer) {
	if d.current[t.wanted.id] == t {
		delete(d.current, t.wanted.id)
	}
}

func (d *downloads) leave(t *transfer) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if t.users--; t.users == 0 {
		d.unlist(t)
		t.end()
	}
}
