package main

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/fetch"
)

// cost has the elapsed and the processor's seconds, and the peak memory.
type cost struct{ seconds, processor, bytes float64 }

// measure returns each command's medians. The commands take turns, so that noise falls on all alike.
func (b *bench) measure(dir string, rounds int, commands ...[]string) []cost {
	samples := make([]struct{ seconds, processor, bytes []float64 }, len(commands))
	probe := fixture.Command{Path: b.probe, Dir: dir, Env: []string{fetch.CacheVariable + "=" + b.cache}}
	for range rounds {
		for i, command := range commands {
			var one cost
			_, err := fmt.Sscan(probe.Output(b.t, command...), &one.seconds, &one.processor, &one.bytes)
			require.NoError(b.t, err)
			all := &samples[i]
			all.seconds, all.processor, all.bytes = append(all.seconds, one.seconds), append(all.processor, one.processor), append(all.bytes, one.bytes)
		}
	}
	costs := make([]cost, len(commands))
	for i, all := range samples {
		costs[i] = cost{median(all.seconds), median(all.processor), median(all.bytes)}
	}
	return costs
}

func replicasPatch(deployment string, replicas int) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s}\nspec: {replicas: %d}\n", deployment, replicas)
}

// project returns a directory in which PatchSet and kustomize apply the same patches to the same input.
func (b *bench) project(input string, deployments ...string) string {
	var patches strings.Builder
	for _, name := range deployments {
		fmt.Fprintf(&patches, "  - target: {kind: Deployment, name: %s}\n    patch: %q\n", name, replicasPatch(name, 7))
	}
	return fixture.Files{
		"input.yaml":         input,
		"patchset.yaml":      fixture.PatchSet("bench", "  path: input.yaml\n  patches:\n"+patches.String()),
		"kustomization.yaml": "resources: [input.yaml]\npatches:\n" + patches.String(),
	}.Write(b.t)
}

func (b *bench) render() []string { return []string{b.patchset, "render"} }
func (b *bench) build() []string  { return []string{b.kustomize, "build"} }
