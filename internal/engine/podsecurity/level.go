package podsecurity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Rating is the strictest Pod Security level that all pod templates of an object meet.
type Rating struct {
	Level api.Level
	// Reasons are why the next stricter level is not met.
	Reasons []string
}

// Rate rates an object at the latest version of the standards. It returns false for one without a pod template.
func Rate(evaluator policy.Evaluator, root workload.Site) (Rating, bool) {
	var pods []corev1.PodTemplateSpec
	for _, template := range root.Find(schema.PodTemplate) {
		var pod corev1.PodTemplateSpec
		text, _ := withoutPlaceholders(template.Value, template.Place.AsPodTemplate().Type(), nil, &[]validation.Fault{}).MarshalJSON() // every node has a JSON form
		if json.Unmarshal(text, &pod) == nil {
			pods = append(pods, pod)
		}
	}
	met := api.LevelPrivileged
	for _, level := range []api.Level{api.LevelBaseline, api.LevelRestricted} {
		var reasons []string
		for _, pod := range pods {
			results := evaluator.EvaluatePod(api.LevelVersion{Level: level, Version: api.LatestVersion()}, &pod.ObjectMeta, &pod.Spec)
			reasons = append(reasons, policy.AggregateCheckResults(results).ForbiddenReasons...)
		}
		if len(reasons) > 0 {
			return Rating{Level: met, Reasons: slices.Compact(slices.Sorted(slices.Values(reasons)))}, true
		}
		met = level
	}
	return Rating{Level: met}, len(pods) > 0
}
