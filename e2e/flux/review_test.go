//go:build e2e

package flux

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// Each change is applied in its worst order: apps and web get it before the Kustomizations that would change them or take over.
func TestAReviewSaysDangerWhereFluxDeletes(t *testing.T) {
	const (
		marking = "prune: true, commonMetadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}"
		waiting = "prune: true, dependsOn: [{name: teams}]"
	)
	web := func(spec string) fixture.Files { return fixture.Files{"apps/web.yaml": applyingResult(spec)} }
	apps := func(spec string) fixture.Files {
		return fixture.Files{"cluster/apps.yaml": applyingPath("apps", "apps", spec)}
	}
	deleteApp := fixture.Files{"apps/web.yaml": "", "apps/patchset.yaml": ""}
	moveApp := func(dir string) fixture.Files {
		return merged(deleteApp, fixture.Files{dir + "/web.yaml": applyingResult("prune: true"), dir + "/patchset.yaml": protectingData("")})
	}
	deleteParent, deletePath := fixture.Files{"cluster/apps.yaml": ""}, fixture.Files{"apps": ""}
	newPath := merged(moveApp("moved"), fixture.Files{"cluster/apps.yaml": applyingPath("apps", "moved", "prune: true")})
	vendored := merged(deleteApp, fixture.Files{
		"cluster/web.yaml":   applyingPath("web", "vendored", "prune: true, targetNamespace: $NAMESPACE"),
		"vendored/data.yaml": fixture.ConfigMap("data", "1"), "vendored/README.md": "A copy.",
	})
	adopt := fixture.Files{"cluster/web.yaml": applyingResult("prune: true"), "cluster/patchset.yaml": protectingData("")}

	for name, test := range map[string]struct {
		// earlier is a commit between the first and the change.
		first, earlier, change fixture.Files
		deletes                bool
	}{
		"it is deleted":                     {change: deleteApp, deletes: true},
		"it does not prune":                 {first: web("prune: false"), change: deleteApp},
		"it orphans":                        {first: web("prune: true, deletionPolicy: Orphan"), change: deleteApp},
		"it deletes without pruning":        {first: web("prune: false, deletionPolicy: Delete"), change: deleteApp, deletes: true},
		"it is suspended":                   {earlier: web("prune: true, suspend: true"), change: deleteApp},
		"it marks its objects":              {first: web(marking), change: deleteApp},
		"it renames its objects":            {change: web("prune: true, namePrefix: new-"), deletes: true},
		"it stops pruning as it renames":    {change: web("prune: false, namePrefix: new-")},
		"it starts marking as it renames":   {change: web(marking + ", namePrefix: new-"), deletes: true},
		"it stops marking as it renames":    {first: web(marking), change: web("prune: true, namePrefix: new-")},
		"its parent does not prune":         {first: apps("prune: false"), change: deleteApp},
		"its parent marks it":               {first: apps(marking), change: deleteApp},
		"its parent stops pruning too late": {change: merged(deleteApp, apps("prune: false")), deletes: true},
		"its parent is deleted":             {change: merged(deleteParent, deletePath), deletes: true},
		"a deleted parent does not prune":   {first: apps("prune: false"), change: merged(deleteParent, deletePath)},
		"a handover":                        {change: moveApp("teams"), deletes: true},
		"a handover that waits":             {first: apps(waiting), change: moveApp("teams")},
		"a handover that waits too late":    {change: merged(moveApp("teams"), apps(waiting)), deletes: true},
		"a handover upwards":                {change: merged(moveApp("cluster"), deleteParent), deletes: true},
		"a handover upwards, path and all":  {change: merged(moveApp("cluster"), deleteParent, deletePath)},
		"a new path beside the old":         {change: newPath, deletes: true},
		"a new path in place of the old":    {change: merged(newPath, deletePath)},
		"an adoption":                       {first: vendored, change: adopt},
		"an adoption that deletes a file":   {first: vendored, change: merged(adopt, fixture.Files{"vendored/data.yaml": ""}), deletes: true},
		"an adoption that deletes the path": {first: vendored, change: merged(adopt, fixture.Files{"vendored": ""})},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newReviewedFleet(t, test.first)
			defer f.remove()
			if test.earlier != nil {
				f.write(test.earlier)
				f.apply()
			}
			f.write(test.change)
			isDanger, said := f.review()
			f.apply("flux-system", "teams")
			assert.Equal(t, test.deletes, f.hasLostData(), "in the cluster")
			assert.Equal(t, test.deletes, isDanger, said)
		})
	}
}

func TestAReviewSaysDangerWhereHelmDeletes(t *testing.T) {
	const template, keep, inPlace = "chart/templates/data.yaml", "helm.sh/resource-policy: keep", "upgrade: {chartNameChangeStrategy: InPlaceUpdate}"
	// The ConfigMap "stage" shows which version of the chart runs, and with which spec.
	stage := func(number, spec string) fixture.Files {
		return fixture.Files{
			"chart/templates/stage.yaml": fixture.ConfigMap("stage", "chart "+number+", spec {{ .Values.stage }}"),
			"upstream/data.yaml": inFleet("helm.toolkit.fluxcd.io/v2", "HelmRelease", "lantern",
				"spec: {interval: 1s, values: {stage: "+number+"}, chart: {spec: {chart: chart, reconcileStrategy: Revision, "+fromOwnRepository+"}}, "+spec+"}"),
		}
	}
	annotated := func(annotations string) fixture.Files {
		return fixture.Files{template: "{apiVersion: v1, kind: ConfigMap, metadata: {name: data, annotations: {" + annotations + "}}}\n"}
	}
	named := func(name string) fixture.Files {
		return fixture.Files{"chart/Chart.yaml": "{apiVersion: v2, name: " + name + ", version: 1.0.0}\n"}
	}
	first := merged(stage("1", ""), annotated(""), named("lantern"), fixture.Files{"apps/patchset.yaml": protectingData("helmReleases: {name: .*}")})
	toFile := fixture.Files{template: "", "upstream/plain.yaml": fixture.ConfigMap("data", "1")}

	for name, test := range map[string]struct {
		first, change fixture.Files
		deletes       bool
	}{
		"an upgrade":                 {},
		"a template is dropped":      {change: fixture.Files{template: ""}, deletes: true},
		"a kept one is dropped":      {first: annotated(keep), change: fixture.Files{template: ""}},
		"it moves to a file":         {change: toFile, deletes: true},
		"a kept one moves to a file": {first: annotated(keep), change: toFile},
		"another release name":       {change: stage("2", "releaseName: other"), deletes: true},
		"the same name, now stated":  {change: stage("2", "releaseName: lantern")},
		"another chart name":         {change: named("lamp"), deletes: true},
		"a chart renamed in place":   {first: stage("1", inPlace), change: merged(named("lamp"), stage("2", inPlace))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newReviewedFleet(t, merged(first, test.first))
			defer f.remove()
			awaitRelease(t, f.tenant, releasedMessage, "install succeeded")
			f.write(merged(stage("2", ""), test.change))
			isDanger, said := f.review()
			f.apply()
			stack.AwaitObject(f.tenant, "stage", func(c *corev1.ConfigMap) bool { return c.Data["value"] == "chart 2, spec 2" })
			awaitRelease(t, f.tenant, `.status.conditions[?(@.type=="Ready")].status`, "True")
			assert.Equal(t, test.deletes, f.hasLostData(), "in the cluster")
			assert.Equal(t, test.deletes, isDanger, said)
		})
	}
}
