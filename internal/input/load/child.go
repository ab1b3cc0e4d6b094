package load

import (
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
)

// ServeChild returns at once, unless this process was started to template a chart or to build a
// kustomization. Every program that loads either must call it first, in main or TestMain.
func ServeChild() {
	helm.ServeChild()
	kustomize.ServeChild()
}
