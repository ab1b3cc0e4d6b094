// Package store keeps the controller's artifacts on disk and serves them. A file is named after its
// own checksum, so damage shows without any other record.
package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/artifact/config"
	"github.com/fluxcd/pkg/artifact/storage"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

const (
	extension      = ".tar.gz"
	collectTimeout = 5 * time.Second
)

// Store is the artifacts of one controller process.
type Store struct {
	files   *storage.Storage
	address string
	lost    chan types.NamespacedName

	lock sync.Mutex
	// live holds each published file as it was when it was last found sound.
	live map[types.NamespacedName]liveFile
}

type liveFile struct {
	artifact meta.Artifact
	path     string
	info     fs.FileInfo
}

// New returns the store in the options' directory, which it creates if need be.
func New(options *config.Options) (*Store, error) {
	if err := os.MkdirAll(options.StoragePath, 0o700); err != nil {
		return nil, err
	}
	files, err := storage.New(options)
	if err != nil {
		return nil, err
	}
	const backlog = 1024
	return &Store{
		files: files, address: options.StorageAddress,
		lost: make(chan types.NamespacedName, backlog), live: map[types.NamespacedName]liveFile{},
	}, nil
}

// Path returns the store's directory.
func (s *Store) Path() string { return s.files.BasePath }

// Lost gives the owner of each published artifact whose file has gone missing or been damaged.
func (s *Store) Lost() <-chan types.NamespacedName { return s.lost }

func (s *Store) artifactFor(owner types.NamespacedName, file string) meta.Artifact {
	return s.files.NewArtifactFor(v1alpha1.Kind, &metav1.ObjectMeta{Namespace: owner.Namespace, Name: owner.Name}, "", file)
}

// Put writes an archive, whole or not at all, and returns its artifact without a revision. If that
// fails, as on a full disk, it collects every owner's expired files and tries again.
func (s *Store) Put(ctx context.Context, owner types.NamespacedName, archive []byte) (*meta.Artifact, error) {
	artifact := s.artifactFor(owner, fmt.Sprintf("%x%s", sha256.Sum256(archive), extension))
	write := func() error {
		if err := s.files.MkdirAll(artifact); err != nil {
			return err
		}
		return s.files.Copy(&artifact, bytes.NewReader(archive))
	}
	if write() == nil {
		return &artifact, nil
	}
	s.collectExpired(ctx)
	return &artifact, write()
}

// collectExpired goes by age alone: an owner may have just put a file that it has yet to publish.
func (s *Store) collectExpired(ctx context.Context) {
	s.lock.Lock()
	defer s.lock.Unlock()
	byAge := *s.files
	byAge.ArtifactRetentionRecords = storage.GarbageCountLimit
	for _, file := range s.live {
		_, _ = byAge.GarbageCollect(ctx, file.artifact, collectTimeout) // the write that follows says whether it helped
	}
}

// Locate gives an artifact this store's address, and reports whether it is one of the owner's.
func (s *Store) Locate(owner types.NamespacedName, artifact *meta.Artifact) bool {
	if artifact == nil || artifact.Path != s.artifactFor(owner, path.Base(artifact.Path)).Path {
		return false
	}
	s.files.SetArtifactURL(artifact)
	return true
}

// Open opens an artifact's file, if it is whole.
func (s *Store) Open(artifact meta.Artifact) (io.ReadCloser, error) {
	return openVerified(s.files.LocalPath(artifact), path.Base(artifact.Path))
}

// Has reports whether an artifact is whole on disk.
func (s *Store) Has(artifact *meta.Artifact) bool {
	return artifact != nil && s.files.VerifyArtifact(*artifact) == nil
}

// Keep watches over an artifact that has been published, and collects the owner's older ones.
func (s *Store) Keep(ctx context.Context, owner types.NamespacedName, artifact meta.Artifact) error {
	local := s.files.LocalPath(artifact)
	info, err := os.Stat(local)
	if err != nil {
		return err
	}
	s.lock.Lock()
	s.live[owner] = liveFile{artifact: artifact, path: local, info: info}
	s.lock.Unlock()
	_, err = s.files.GarbageCollect(ctx, artifact, collectTimeout)
	return err
}

// Remove deletes all of an owner's files.
func (s *Store) Remove(owner types.NamespacedName) error {
	s.lock.Lock()
	delete(s.live, owner)
	s.lock.Unlock()
	_, err := s.files.RemoveAll(s.artifactFor(owner, "any"))
	return err
}

// reportLost reports, once, the owner of each live file that fails the test. One that does not fit
// the backlog stays live, and so is found again.
func (s *Store) reportLost(isLost func(liveFile) bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	for owner, file := range s.live {
		if isLost(file) {
			select {
			case s.lost <- owner:
				delete(s.live, owner)
			default:
			}
		}
	}
}

func wasTouched(file liveFile) bool {
	info, err := os.Stat(file.path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && differs(info, file.info)
}
