// Package known describes popular custom resources, so that they can be patched without their CRDs.
//
// Each file of the directory projects is one Project. hack/known checks them against the projects' CRDs.
package known

import (
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// Project is what is known about the custom resources of one project. Callers must not change it.
type Project struct {
	Name string `json:"name"`
	// Version is the release whose CRDs were read.
	Version string           `json:"version"`
	Groups  map[string]Kinds `json:"groups"`
	// ListRules and Workloads have the form that they have in a PatchSet.
	ListRules []v1alpha1.ListRule `json:"listRules"`
	Workloads []v1alpha1.Workload `json:"workloads"`
}

// Kinds are the kinds of one API group.
type Kinds struct {
	Namespaced    []string `json:"namespaced"`
	ClusterScoped []string `json:"clusterScoped"`
	// Protected are the kinds that hold data, or whose deletion takes other objects with it.
	Protected []string `json:"protected"`
	// Volumes has, by kind, globs for all the volumes that the operator may add to its Pods.
	Volumes map[string][]string `json:"volumes"`
}

//go:embed projects/*.yaml
var embedded embed.FS

// file is parsed only when an object of one of its groups turns up, since most renders need none.
type file struct {
	text    string
	project func() *Project
}

var files = sync.OnceValue(func() []file {
	entries, _ := embedded.ReadDir("projects") // the compiler has checked that it is there
	all := make([]file, len(entries))
	for i, entry := range entries {
		data, _ := embedded.ReadFile("projects/" + entry.Name())
		all[i] = file{text: string(data), project: sync.OnceValue(func() *Project {
			var project Project
			if err := yaml.UnmarshalStrict(data, &project); err != nil {
				panic(fmt.Sprintf("embedded file %s: %v", entry.Name(), err))
			}
			return &project
		})}
	}
	return all
})

// Projects returns all projects.
func Projects() []*Project {
	var projects []*Project
	for _, f := range files() {
		projects = append(projects, f.project())
	}
	return projects
}

// ProjectOf returns the project that defines a kind, or nil.
func ProjectOf(group, kind string) *Project {
	if !strings.Contains(group, ".") {
		return nil // a CRD's group has a dot
	}
	key := " " + group + ":"
	for _, f := range files() {
		if !strings.Contains(f.text, key) {
			continue
		}
		if kinds := f.project().Groups[group]; slices.Contains(kinds.Namespaced, kind) || slices.Contains(kinds.ClusterScoped, kind) {
			return f.project()
		}
	}
	return nil
}

// IsProtected reports whether the objects of a kind hold data, or take other objects with them when they are deleted.
func IsProtected(group, kind string) bool {
	project := ProjectOf(group, kind)
	return project != nil && slices.Contains(project.Groups[group].Protected, kind)
}

// OperatorVolumes returns globs for the volumes that a kind's operator may add to its Pods, and whether those are known.
func OperatorVolumes(group, kind string) (globs []string, isKnown bool) {
	if project := ProjectOf(group, kind); project != nil {
		globs, isKnown = project.Groups[group].Volumes[kind]
	}
	return globs, isKnown
}

// Library returns the list rules and workloads of all projects, as the YAML of a PatchSet library.
func Library() (string, error) {
	var rules, workloads strings.Builder
	for _, project := range Projects() {
		stated := slices.Clone(project.ListRules)
		for i, rule := range stated {
			if len(rule.Keys) > 0 {
				stated[i].Strategy = "append" // a known rule adds new items last
			}
		}
		if err := errors.Join(writeItems(&rules, project, stated), writeItems(&workloads, project, project.Workloads)); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("apiVersion: %s\nkind: PatchSet\nmetadata:\n  name: known\nspec:\n  listRules:\n%s  workloads:\n%s",
		v1alpha1.APIVersion, &rules, &workloads), nil
}

func writeItems[T any](out *strings.Builder, project *Project, items []T) error {
	if len(items) == 0 {
		return nil
	}
	text, err := yaml.Marshal(items)
	fmt.Fprintf(out, "  # %s %s\n", project.Name, project.Version)
	for line := range strings.Lines(string(text)) {
		out.WriteString("  " + line)
	}
	return err
}
