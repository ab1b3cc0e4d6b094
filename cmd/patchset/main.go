// Command patchset renders Kubernetes manifests with patches. It is also the Argo CD plugin, a KRM
// function and a Helm post-renderer.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/patchset-dev/patchset/internal/cli"
	"github.com/patchset-dev/patchset/internal/input/load"
)

// memoryLimit makes the garbage collector work harder before input near the size limits could exhaust memory.
const memoryLimit = 1 << 30

func main() {
	load.ServeChild()
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
