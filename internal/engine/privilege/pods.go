package privilege

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/podsecurity"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Workload is an object that is new or has changed. Before has no value for a new one.
type Workload struct {
	ID            manifest.ID
	Before, After workload.Site
}

// InPods finds the workloads that meet a lower Pod Security level than they did. A new workload is
// compared with the lowest level among all earlier objects, which is only asked for then.
func InPods(changed []Workload, earlier func() []workload.Site) ([]Gain, error) {
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	if err != nil {
		return nil, err
	}
	lowest := sync.OnceValue(func() api.Level { return lowestLevel(evaluator, earlier()) })
	var gains []Gain
	for _, each := range changed {
		now, hasPods := podsecurity.Rate(evaluator, each.After)
		if !hasPods || now.Level == api.LevelRestricted {
			continue
		}
		before, hadPods := podsecurity.Rate(evaluator, each.Before)
		format := "meets the Pod Security level %s, and met %s: %s"
		if !hadPods {
			before.Level, format = lowest(), "is new, and meets the Pod Security level %s, not %s: %s"
		}
		if api.CompareLevels(now.Level, before.Level) < 0 {
			gains = append(gains, Gain{Type: PodSecurity, Object: each.ID, Message: fmt.Sprintf(format, now.Level, before.Level, diag.Join(now.Reasons))})
		}
	}
	return gains, nil
}

// lowestLevel is baseline if there was no workload: a first one is worth a line only if it is privileged.
func lowestLevel(evaluator policy.Evaluator, objects []workload.Site) api.Level {
	var levels []api.Level
	for _, root := range objects {
		if rating, hasPods := podsecurity.Rate(evaluator, root); hasPods {
			levels = append(levels, rating.Level)
		}
	}
	if len(levels) == 0 {
		return api.LevelBaseline
	}
	return slices.MinFunc(levels, api.CompareLevels)
}
