package workspace

import (
	"context"
	"strings"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
)

// unpatched returns a PatchSet with the name of another and a spec of its own, whose input is the given manifests.
func (c *cluster) unpatched(ctx context.Context, like *patchSet, spec *node.Node, manifests string) *patchSet {
	document := node.Parsed{Root: like.applied.Header().With("spec", spec), Start: like.At}
	found := project.NewFound(c.checkout.Entry(like.applied.file), document, c.sourcesBeside(like.applied), nil)
	request, _ := c.Request(c.amongSources(found.Project))
	request.Main, request.Destination, request.Strict = load.Stdin{Reader: strings.NewReader(manifests)}, render.Flux, new(false)
	result, _ := pipeline.Run(ctx, request) // without a result, it has not succeeded
	return &patchSet{Found: found, cluster: like.cluster, isUnpatched: true, render: func() outcome { return outcome{Result: result} }}
}
