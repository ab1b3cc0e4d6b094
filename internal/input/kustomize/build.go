package kustomize

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// build runs kustomize. It is called in the child process.
func (r request) build(usage *limit.Usage) ([]byte, error) {
	dir, err := r.Dir.Entry()
	if err != nil {
		return nil, err
	}
	files := &guardedFiles{FileSystem: filesys.MakeFsOnDisk(), request: r, usage: usage, remotes: remoteGuard{allowed: r.AllowRemoteBases}}
	if files.dir, files.absolute, err = dir.Resolved(); err != nil {
		return nil, dir.Failure(err)
	}
	output, err := files.run()
	switch {
	case files.refusal != nil: // kustomize wraps or swallows the file system's errors
		return nil, files.refusal
	case err != nil:
		return nil, fmt.Errorf("%s: kustomize: %s", dir.Name, files.redact(err))
	}
	if err := usage.Growth.Spend(max(0, int64(len(output))-files.size)); err != nil {
		return nil, dir.Failure(err)
	}
	return output, nil
}

func (g *guardedFiles) run() (output []byte, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashed on this input: %v", cause)
		}
	}()
	options := &krusty.Options{
		Reorder: krusty.ReorderOptionNone, PluginConfig: types.DisabledPluginConfig(),
		LoadRestrictions: types.LoadRestrictionsNone, // as in Flux; guardedFiles confines reads to the source
	}
	if g.AllowRemoteBases {
		options.LoadRestrictions = types.LoadRestrictionsRootOnly
	}
	resources, err := krusty.MakeKustomizer(options).Run(g, g.absolute)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}
