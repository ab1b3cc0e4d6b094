// Package cmp is the Argo CD config management plugin. Argo CD's plugin server runs it in an
// application's directory, inside a copy of the repository, as plugin.yaml says.
package cmp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Application is what Argo CD tells the plugin.
type Application struct {
	// Dir is the application's directory.
	Dir string
	Env map[string]string
}

// Discover returns the PatchSet's file if the application has one, else "". Other plugins have a parameter
// called file too, so that alone is no claim.
func (a Application) Discover() string {
	given, _ := readParameters(a.Env["ARGOCD_APP_PARAMETERS"]) // Generate reports the error
	if _, err := os.Stat(filepath.Join(a.Dir, project.DefaultFile)); err == nil {
		return given.File
	}
	_, entry, err := a.locate(given.File)
	if err != nil {
		return ""
	}
	file, _ := entry.Read(limit.NewUsage()) // one that cannot be read is not known to be ours
	if text, _ := file.Decoded(); !strings.Contains(text, v1alpha1.Group+"/") {
		return ""
	}
	return given.File
}

// Generate renders the application. The schemas are the sidecar's own.
func (a Application) Generate(ctx context.Context, schemas []string) (*pipeline.Result, error) {
	given, err := readParameters(a.Env["ARGOCD_APP_PARAMETERS"])
	if err != nil {
		return nil, err
	}
	checkout, read, err := a.read(given.File)
	if err != nil {
		return nil, err
	}
	values, err := given.Values(read.Definition)
	if err != nil {
		return nil, err
	}
	allowed := strings.Fields(strings.ReplaceAll(a.Env[allowedVariable], ",", " "))
	rules := policy{repository: a.Env["ARGOCD_APP_SOURCE_REPO_URL"], checkout: checkout, allowed: allowed}
	sources := project.Sources{
		Project: read.With(project.Arguments{Set: values, ArgoCD: a.Env}), Policy: rules, Checkout: rules.checkoutOf,
		Fetcher: &fetch.Fetcher{
			// Only the temporary directory is writable in the sidecar.
			CacheDir: cmp.Or(a.Env[fetch.CacheVariable], filepath.Join(os.TempDir(), fmt.Sprint("patchset-cache-", os.Getuid()))),
			Client:   download.NewGuardedClient(allowed), Progress: io.Discard,
		},
	}
	request := sources.Request()
	request.Destination, request.Discover = render.ArgoCD, a.destinationCluster
	if given.Strict {
		request.Strict = new(true)
	}
	for _, path := range schemas {
		request.Schemas = append(request.Schemas, tree.Local(path))
	}
	return pipeline.Run(ctx, request)
}

// destinationCluster returns what Argo CD knows of the Application's cluster.
func (a Application) destinationCluster(context.Context, string) (plan.Capabilities, error) {
	cluster := plan.Capabilities{KubeVersion: a.Env["KUBE_VERSION"]}
	if a.Env["KUBE_API_VERSIONS"] == "" {
		return cluster, nil
	}
	// Argo CD leaves out the kinds that it does not watch, some of Kubernetes' own among them.
	minor, err := plan.KubeMinor(cmp.Or(cluster.KubeVersion, v1alpha1.DefaultKubeVersion))
	cluster.APIs = append(strings.Split(a.Env["KUBE_API_VERSIONS"], ","), schema.ServedByDefault(minor)...)
	return cluster, err
}

func (a Application) read(name string) (checkout string, read *project.Project, err error) {
	checkout, file, err := a.locate(name)
	if err == nil {
		read, err = project.Read(file)
	}
	return checkout, read, err
}

// locate returns the PatchSet's file, bound to the copy of the repository. Argo CD does not name the
// copy's root, so it is found by going up the application's path. A trimmed copy is no checkout.
func (a Application) locate(name string) (checkout string, file tree.Entry, err error) {
	whole := strings.Trim(path.Clean("/"+a.Env["ARGOCD_APP_SOURCE_PATH"]), "/")
	top, within := splitSuffix(filepath.ToSlash(a.Dir), whole)
	if within == whole {
		checkout = top
	}
	root, err := tree.Open(top, ".")
	if err != nil {
		return "", tree.Entry{}, err
	}
	dir, err := root.Join(within)
	if err != nil {
		return "", tree.Entry{}, err
	}
	file, err = dir.Join(name)
	return checkout, file, err
}

// splitSuffix cuts from dir the longest tail of the path that it ends in. That is less than the whole
// path if Argo CD has trimmed its copy to the application's manifest-generate-paths.
func splitSuffix(dir, path string) (root, tail string) {
	for tail = path; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		if root, found := strings.CutSuffix(dir, "/"+tail); found && root != "" {
			return root, tail
		}
	}
	return dir, ""
}
