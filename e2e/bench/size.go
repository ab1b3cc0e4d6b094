package main

import (
	"fmt"
	"strings"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func (b *bench) size() {
	table("Size", "Work", "PatchSet", "Compared with", "Ratio")
	dir := b.deployments(1000)
	costs := append(b.measure(dir, 11, b.render()), b.measure(dir, 1, b.build())...) // kustomize takes most of a minute
	row("100 patches on 1,000 Deployments", ms(costs[0].seconds), "kustomize: "+ms(costs[1].seconds), times(costs[1].seconds, costs[0].seconds)+" faster")
	render := func(dir string) []string { return append(b.render(), "-f", dir+"/patchset.yaml") }
	b.scaling("2,000 patches on 20,000 objects", 7, render(b.deployments(20_000)), render(b.deployments(2000)))
	b.scaling("The same from 100 inputs, with every stage on", 7, render(b.everyStage(100)), render(b.everyStage(10)))
}

// scaling compares a command with one that has a tenth of the work.
func (b *bench) scaling(work string, rounds int, whole, tenth []string) {
	costs := b.measure("", rounds, whole, tenth)
	large, small := costs[0], costs[1]
	row(work, ms(large.seconds)+", "+mib(large.bytes), "a tenth of it: "+ms(small.seconds)+", "+mib(small.bytes),
		times(large.seconds, small.seconds)+" the time, "+times(large.bytes, small.bytes)+" the memory")
}

// deployments returns a project of many Deployments, every tenth of which has a patch.
func (b *bench) deployments(size int) string {
	var patched []string
	for i := 0; i < size; i += 10 {
		patched = append(patched, fmt.Sprint("app-", i))
	}
	return b.project(fixture.Fleet(size), patched...)
}

const everyStage = proxyEverywhere + `  variables: {values: {REGION: north}}
  podPatches: [{patch: 'spec: {priorityClassName: high}'}]
  namespace: {to: platform}
  images: [{name: registry.example/lantern/manager, newTag: v2}]
  imageMirrors: [{from: registry.example, to: mirror.example, everywhere: true}]
  allowedImages: [mirror.example]
  podSecurity: {level: restricted, fix: true}
  restartOnConfigChange: true
`

// everyStage returns a project whose inputs each have 100 Deployments, their 100 ConfigMaps, and 20 patches.
func (b *bench) everyStage(inputs int) string {
	files := fixture.Files{}
	var resources, patches strings.Builder
	for input := range inputs {
		var documents []string
		for i := range 100 {
			name := fmt.Sprintf("app-%d-%d", input, i)
			usingConfig := strings.NewReplacer("north", "${REGION}\n        envFrom:\n        - configMapRef:\n            name: "+name, "\n  name: ", "\n  namespace: home\n  name: ")
			documents = append(documents, usingConfig.Replace(fixture.Deployment(name)), usingConfig.Replace(fixture.ConfigMap(name, "level=1")))
			if i%10 == 0 {
				fmt.Fprintf(&patches, "  - patch: %q\n", replicasPatch(name, 7))
				fmt.Fprintf(&patches, "  - {target: {kind: ConfigMap, name: %s}, patch: 'data: {value: {$patch: edit, append: \",x\"}}'}\n", name)
			}
		}
		if files[fmt.Sprint(input, ".yaml")] = fixture.Stream(documents...); input > 0 {
			fmt.Fprintf(&resources, "  - path: %d.yaml\n", input)
		}
	}
	files["patchset.yaml"] = fixture.PatchSet("bench", "  path: 0.yaml\n  resources:\n"+resources.String()+"  patches:\n"+patches.String()+everyStage)
	return files.Write(b.t)
}
