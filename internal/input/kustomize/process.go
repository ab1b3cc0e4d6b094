// Package kustomize builds kustomizations in child processes. As a library, kustomize keeps its
// schemas in global state, prints notices on standard error, and cannot be interrupted.
package kustomize

import (
	"context"
	"math"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const task child.Task[request, []byte] = "patchset-kustomize"

// ServeChild builds kustomizations and exits, if this process was started for that.
func ServeChild() {
	task.Serve(request.build)
	fluxTask.Serve(fluxRequest.build)
	postRenderTask.Serve(postRenderRequest.run)
}

// Options say how to build.
type Options struct {
	AllowRemoteBases bool
	// AsSaved does not add a missing final newline to files, which matches the kustomize program.
	AsSaved bool
	// Overrides replace fields of kustomizations. Each is a YAML map, under the real path of the kustomization's directory.
	Overrides map[string]string
}

type request struct {
	Options
	Dir tree.Address
}

// Build runs kustomize on a directory. It is stopped if the context ends or it exceeds the usage's memory limit.
func Build(ctx context.Context, dir tree.Entry, options Options, call child.Call) (manifest.File, error) {
	address, err := dir.Address()
	if err != nil {
		return manifest.File{}, err
	}
	call.Subject, call.MostBytes = dir.Name+": kustomize", math.MaxInt64
	output, err := task.Ask(ctx, call, request{options, address})
	return manifest.File{Name: dir.Name + " (as kustomize builds it)", Data: string(output)}, err
}
