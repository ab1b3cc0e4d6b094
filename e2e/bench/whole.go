package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/fixture"
)

const (
	proxy           = `env: [{name: HTTPS_PROXY, value: "http://proxy.example:3128"}]`
	proxyEverywhere = "  containerPatches: [{patch: '" + proxy + "'}]\n"
)

// dropStaying takes out the objects that a move leaves in place. kustomize would move them too, and fail on their equal names.
const dropStaying = "- target: {namespace: default|kube-system}\n  patch: '{$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}'\n"

// eachContainer returns kustomize's patches that give every container the proxy, and the images' names.
func (b *bench) eachContainer(manifests string) (patches string, images []string) {
	for _, object := range stack.Objects(b.t, manifests) {
		for _, list := range []string{"initContainers", "containers"} {
			containers, _, _ := unstructured.NestedSlice(object.Object, "spec", "template", "spec", list) // most objects have none
			for _, item := range containers {
				container, _ := item.(map[string]any)
				patch := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: any}\nspec: {template: {spec: {%s: [{name: %s, %s}]}}}",
					object.GetAPIVersion(), object.GetKind(), list, container["name"], proxy)
				patches += fmt.Sprintf("- target: {kind: %s, name: %s}\n  patch: %q\n", object.GetKind(), object.GetName(), patch)
				images = append(images, image.Parse(fmt.Sprint(container["image"])).Name)
			}
		}
	}
	return "patches:\n" + patches, slices.Compact(slices.Sorted(slices.Values(images)))
}

// requireAlike shows that two commands do the same work: each text is as often in both outputs.
func (b *bench) requireAlike(dir string, own, peer []string, texts ...string) {
	output := func(command []string) string {
		return fixture.Command{Path: command[0], Dir: dir}.Output(b.t, command[1:]...)
	}
	ours, theirs := output(own), output(peer)
	for _, text := range texts {
		require.Contains(b.t, ours, text)
		require.GreaterOrEqual(b.t, strings.Count(ours, text), strings.Count(theirs, text), text)
	}
}

// inEachStyle returns each bundle as it is, as JSON documents, and in flow style.
func (b *bench) inEachStyle() (all []*bundle) {
	for _, input := range b.bundles {
		var asJSON, asFlow []string
		for _, object := range stack.Objects(b.t, input.text) {
			text, err := json.MarshalIndent(object.Object, "", "  ")
			require.NoError(b.t, err)
			flow := yaml.Node{}
			require.NoError(b.t, flow.Encode(object.Object))
			flow.Style = yaml.FlowStyle
			flowText, err := yaml.Marshal(&flow)
			require.NoError(b.t, err)
			asJSON, asFlow = append(asJSON, string(text)+"\n"), append(asFlow, string(flowText))
		}
		all = append(all, input, &bundle{name: input.name + ", as JSON", text: fixture.Stream(asJSON...)},
			&bundle{name: input.name + ", in flow style", text: fixture.Stream(asFlow...)})
	}
	return all
}

func (b *bench) wholeJob() {
	table("The whole job", "Input", "PatchSet", "kustomize", "Speed-up", "Peak memory, and kustomize's")
	for _, input := range b.inEachStyle() {
		patches, images := b.eachContainer(input.text)
		if slices.ContainsFunc(stack.Objects(b.t, input.text), func(o *unstructured.Unstructured) bool { return o.GetNamespace() == "kube-system" }) {
			patches += dropStaying
		}
		renames, mirrors := "", map[string]bool{}
		for _, name := range images {
			renames += fmt.Sprintf("- {name: %s, newName: mirror.example/%[1]s}\n", name)
			registry, _, _ := strings.Cut(name, "/")
			if !strings.Contains(registry, ".") {
				registry = "docker.io"
			}
			mirrors[fmt.Sprintf("{from: %s, to: mirror.example/%[1]s}", registry)] = true
		}
		dir := fixture.Files{
			"input.yaml": input.text,
			"patchset.yaml": fixture.PatchSet("bench", "  path: input.yaml\n  namespace: {to: platform}\n"+proxyEverywhere+
				"  imageMirrors: ["+strings.Join(slices.Sorted(maps.Keys(mirrors)), ", ")+"]\n"),
			"kustomization.yaml": "resources: [input.yaml]\nnamespace: platform\n" + patches + "images:\n" + renames,
		}.Write(b.t)
		b.requireAlike(dir, b.render(), b.build(), "HTTPS_PROXY", "mirror.example/")
		costs := b.measure(dir, 7, b.render(), b.build())
		own, kustomize := costs[0], costs[1]
		row(input.name, ms(own.seconds), ms(kustomize.seconds), times(kustomize.seconds, own.seconds), mib(own.bytes)+", "+mib(kustomize.bytes))
	}
}
