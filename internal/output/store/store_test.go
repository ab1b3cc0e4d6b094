package store_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/artifact/config"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"

	"github.com/patchset-dev/patchset/internal/output/store"
)

func TestStore(t *testing.T) {
	dir, owner := t.TempDir(), types.NamespacedName{Namespace: "tenant", Name: "lantern"}
	artifacts, err := store.New(&config.Options{StoragePath: dir, StorageAdvAddress: "store.example", ArtifactRetentionRecords: 2, ArtifactRetentionTTL: time.Minute})
	require.NoError(t, err)
	status := func(path string) int {
		response := httptest.NewRecorder()
		artifacts.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/"+path, nil))
		return response.Code
	}
	live, err := artifacts.Put(t.Context(), owner, []byte("live"))
	require.NoError(t, err)
	stale, err := artifacts.Put(t.Context(), owner, []byte("stale"))
	require.NoError(t, err)

	t.Log("collection spares the live artifact, however old")
	for _, path := range []string{live.Path, stale.Path} {
		require.NoError(t, os.Chtimes(filepath.Join(dir, path), time.Time{}, time.Now().Add(-time.Hour)))
	}
	require.NoError(t, artifacts.Keep(t.Context(), owner, *live))
	assert.Equal(t, http.StatusOK, status(live.Path))
	assert.Equal(t, http.StatusNotFound, status(stale.Path))
	assert.Equal(t, http.StatusNotFound, status("patchset/tenant/"))
	assert.Empty(t, artifacts.Lost())

	t.Log("a damaged file is not served, and is reported")
	require.NoError(t, os.WriteFile(filepath.Join(dir, live.Path), []byte("evil"), 0o600))
	assert.False(t, artifacts.Has(live))
	assert.Equal(t, http.StatusNotFound, status(live.Path))
	require.Len(t, artifacts.Lost(), 1)
	assert.Equal(t, owner, <-artifacts.Lost())
}

// interrupted runs a function when the server first turns to its answer, and so after it has checked the file.
type interrupted struct {
	http.ResponseWriter
	once func()
}

func (i interrupted) Header() http.Header {
	i.once()
	return i.ResponseWriter.Header()
}

func TestAFileThatIsDamagedAfterItsCheckFailsTheDownload(t *testing.T) {
	for name, content := range map[string]string{"cut": "who", "overwritten": "holes", "lengthened": "whole and more"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			artifacts, err := store.New(&config.Options{StoragePath: dir, StorageAdvAddress: "store.example"})
			require.NoError(t, err)
			artifact, err := artifacts.Put(t.Context(), types.NamespacedName{Namespace: "tenant", Name: "lantern"}, []byte("whole"))
			require.NoError(t, err)
			file := filepath.Join(dir, artifact.Path)
			require.NoError(t, os.Chtimes(file, time.Time{}, time.Now().Add(-time.Minute)))
			server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
				damage := func() { assert.NoError(t, os.WriteFile(file, []byte(content), 0o600)) }
				artifacts.ServeHTTP(interrupted{response, sync.OnceFunc(damage)}, request)
			}))
			defer server.Close()

			response, err := http.Get(server.URL + "/" + artifact.Path)
			require.NoError(t, err)
			defer response.Body.Close()
			_, err = io.ReadAll(response.Body)
			assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
		})
	}
}

func TestAFailedWriteCollectsEveryOwnersExpiredFiles(t *testing.T) {
	dir, owner := t.TempDir(), types.NamespacedName{Namespace: "tenant", Name: "lantern"}
	artifacts, err := store.New(&config.Options{StoragePath: dir, StorageAdvAddress: "store.example", ArtifactRetentionRecords: 2, ArtifactRetentionTTL: time.Minute})
	require.NoError(t, err)
	put := func(content string) (*meta.Artifact, string) {
		artifact, err := artifacts.Put(t.Context(), owner, []byte(content))
		require.NoError(t, err)
		return artifact, filepath.Join(dir, artifact.Path)
	}
	_, expired := put("expired")
	live, livePath := put("live")
	require.NoError(t, artifacts.Keep(t.Context(), owner, *live))
	_, unpublished := put("unpublished")
	for _, path := range []string{expired, livePath} {
		require.NoError(t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}

	require.NoError(t, os.WriteFile(filepath.Join(dir, "patchset", "blocked"), nil, 0o600))
	_, err = artifacts.Put(t.Context(), types.NamespacedName{Namespace: "blocked", Name: "a"}, []byte("a"))
	require.Error(t, err)
	assert.NoFileExists(t, expired)
	assert.FileExists(t, livePath)
	assert.FileExists(t, unpublished)
	assert.False(t, artifacts.Locate(types.NamespacedName{Namespace: "other", Name: "lantern"}, live))
}
