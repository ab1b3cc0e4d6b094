package render

import (
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// leaveOutLocalConfig drops the objects that only other tools are to read, as kustomize does.
func (r *renderer) leaveOutLocalConfig() {
	var attempts []*attempt
	for position, history := range r.Objects {
		if history.Final == nil || history.Release != nil || r.Destination == KRMFunction {
			continue
		}
		if mark := history.Final.Annotations.Get("config.kubernetes.io/local-config"); mark != nil && mark.Value() != "false" {
			attempts = append(attempts, r.try(r.attemptAt(position), func(a *attempt, root workload.Site) *node.Node {
				a.reached, a.changes = true, []change.Change{{Before: root.Value}}
				return nil
			}))
		}
	}
	if len(attempts) > 0 {
		step := r.beginBuiltIn("local-config", attempts[0].object.Start)
		r.commit(step, step.At, attempts)
	}
}
