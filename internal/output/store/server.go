package store

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
)

// patrolInterval is how soon a lost file is noticed if nobody asks for it.
const patrolInterval = 2 * time.Second

// Start serves the artifacts, and patrols their files, until the context ends. A manager runs it
// only on the leader.
func (s *Store) Start(ctx context.Context) error {
	server := &http.Server{Addr: s.address, Handler: s, ReadHeaderTimeout: 10 * time.Second}
	stopped := make(chan error, 1)
	go func() { stopped <- server.ListenAndServe() }()
	patrol := time.NewTicker(patrolInterval)
	defer patrol.Stop()
	for {
		select {
		case <-patrol.C:
			s.reportLost(wasTouched)
		case err := <-stopped:
			return fmt.Errorf("serving artifacts: %w", err)
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			err := server.Shutdown(grace)
			cancel()
			return err
		}
	}
}

// ServeHTTP serves an artifact only if it is whole. Unlike Flux's file server it lists no
// directory, so one tenant cannot find another's artifacts.
func (s *Store) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.URL.Path == "/" {
		return // for the readiness probe
	}
	local := s.files.LocalPath(meta.Artifact{Path: request.URL.Path})
	file, err := openVerified(local, path.Base(request.URL.Path))
	if err != nil {
		s.reportLost(func(live liveFile) bool { return live.path == local })
		http.NotFound(response, request)
		return
	}
	defer file.Close()
	http.ServeContent(response, request, local, time.Time{}, file)
}
