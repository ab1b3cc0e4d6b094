package migrate

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// examples is what a starter offers, for the first object and the first container found.
const examples = `
  # Uncomment what you need, and see what it does with: patchset diff

  # patches:
  # - name: label
  #   target: {kind: %s, name: %s}
  #   patch: |
  #     metadata:
  #       labels: {team: platform}
`

const containerExamples = `
  # containerPatches:
  # - name: proxy
  #   containers: {names: [%s]}
  #   patch: |
  #     env:
  #     - {name: HTTPS_PROXY, value: "http://proxy.example:3128"}

  # podSecurity: {level: restricted, fix: true}
`

// forManifests returns a commented PatchSet for the objects read from input.
func (d *Drafter) forManifests(input string, objects []*manifest.Object) (File, error) {
	return withExamples(d.File, d.document(metadataOf(nameAfter(input), ""), node.NewMap().With("path", relativeTo(d.File, input))), objects)
}

const chartExamples = `    # releaseName: %s
    # values: {}
    # hooks: Keep  # or Drop; needed if the chart has install or upgrade hooks
`

// forChart is forManifests for a chart, which may give no objects until it has its values.
func (d *Drafter) forChart(input string, objects []*manifest.Object) (File, error) {
	name := nameAfter(input)
	spec := node.NewMap().With("path", relativeTo(d.File, input)).With("helm", node.StringMap(map[string]string{"namespace": name}))
	text := d.document(metadataOf(name, ""), spec) + fmt.Sprintf(chartExamples, name)
	if len(objects) == 0 {
		return File{Path: d.File, Text: text}, nil
	}
	return withExamples(d.File, text, objects)
}

func withExamples(file, patchSet string, objects []*manifest.Object) (File, error) {
	workloads, err := findWorkloads(objects)
	if err != nil {
		return File{}, err
	}
	var text strings.Builder
	text.WriteString(patchSet)
	fmt.Fprintf(&text, "\n  # The input has %s, and %s:\n", diag.Count(len(objects), "object"), diag.Count(len(workloads), "workload"))
	for _, found := range workloads {
		fmt.Fprintf(&text, "  #   %s\n", diag.Printable(found.String()))
		for _, container := range found.containers {
			line := fmt.Sprintf("%s: %s (%s)", container.Field, cmp.Or(container.Name(), "no name"), container.Value.Get("image").Value())
			fmt.Fprintf(&text, "  #     %s\n", diag.Printable(line))
		}
	}
	first := objects[0].ID
	if len(workloads) > 0 {
		first = workloads[0].ID
	}
	fmt.Fprintf(&text, examples, node.NewString(first.Kind), node.NewString(regexp.QuoteMeta(first.Name)))
	if len(workloads) > 0 {
		fmt.Fprintf(&text, containerExamples, node.NewString(cmp.Or(workloads[0].containers[0].Name(), "*")))
	}
	return File{Path: file, Text: text.String()}, nil
}

type foundWorkload struct {
	manifest.ID
	containers []workload.Site
}

func findWorkloads(objects []*manifest.Object) ([]foundWorkload, error) {
	usage := limit.NewUsage()
	catalog := schema.NewCatalog(nil, nil, usage)
	var others []*manifest.Object
	for _, object := range objects {
		if object.IsCRD() {
			catalog.AddCRD(schema.FromInput, object)
		} else {
			others = append(others, object)
		}
	}
	var workloads []foundWorkload
	for _, object := range others {
		root, err := workload.Open(object, catalog, usage)
		if err != nil {
			return nil, err
		}
		if containers := root.Find(schema.Container); len(containers) > 0 {
			workloads = append(workloads, foundWorkload{object.ID, containers})
		}
	}
	return workloads, nil
}
