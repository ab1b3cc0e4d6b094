package kustomize

import (
	"fmt"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// build runs kustomize. It is called in the child process.
func (r request) build(usage *limit.Usage) (output []byte, err error) {
	files, err := r.files(usage)
	if err != nil {
		return nil, err
	}
	openapi.ResetOpenAPI()                     // an earlier build in this process may have brought its own schema
	restrictions := types.LoadRestrictionsNone // as in Flux; guardedFiles confines reads to the source
	if r.AllowRemoteBases {
		restrictions = types.LoadRestrictionsRootOnly
	}
	err = files.guarded(func() error {
		resources, err := files.run(restrictions)
		if err == nil {
			output, err = resources.AsYaml()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return output, files.chargeGrowth(len(output))
}

func (r request) files(usage *limit.Usage) (*guardedFiles, error) {
	dir, err := r.Dir.Entry()
	if err != nil {
		return nil, err
	}
	files := &guardedFiles{FileSystem: filesys.MakeFsOnDisk(), request: r, usage: usage, remotes: remoteGuard{allowed: r.AllowRemoteBases}}
	if files.dir, files.absolute, err = dir.Resolved(); err != nil {
		return nil, dir.Failure(err)
	}
	return files, nil
}

func (g *guardedFiles) run(restrictions types.LoadRestrictions) (resmap.ResMap, error) {
	options := &krusty.Options{Reorder: krusty.ReorderOptionNone, PluginConfig: types.DisabledPluginConfig(), LoadRestrictions: restrictions}
	return krusty.MakeKustomizer(options).Run(g, g.absolute)
}

// guarded runs kustomize, and turns its errors and panics into messages that quote no input.
func (g *guardedFiles) guarded(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it crashed on this input: %v", cause)
		}
		if g.refusal != nil { // kustomize wraps or swallows the file system's errors
			err = g.refusal
		} else if err != nil {
			err = fmt.Errorf("%s: kustomize: %s", g.dir.Name, g.redact(err))
		}
	}()
	return run()
}

func (g *guardedFiles) chargeGrowth(output int) error {
	if err := g.usage.Growth.Spend(max(0, int64(output)-g.size)); err != nil {
		return g.dir.Failure(err)
	}
	return nil
}
