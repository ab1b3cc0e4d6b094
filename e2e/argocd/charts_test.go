package argocd

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/reposerver/apiclient"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const sharedPatchSet = `apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: web}
spec:
  parameters: [{name: CLUSTER}, {name: REPLICAS, default: 1}, {name: ARGOCD_APP_NAMESPACE}]
  path: ../../chart
  helm:
    namespace: ${ARGOCD_APP_NAMESPACE}
    valuesFrom: [{path: "clusters/${CLUSTER}.yaml"}]
    values:
      replicas: ${REPLICAS}
`

const chartObjects = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data:
  summary: "{{ .Capabilities.KubeVersion.Minor }} {{ .Release.Namespace }} {{ .Values.zone }} {{ add .Values.replicas 1 }}"
  script: kill $$ ${PID}
{{- range list "pre-install" "post-delete" "test" }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }}, annotations: {helm.sh/hook: {{ . }}}}}
{{- end }}
{{- if .Capabilities.APIVersions.Has "monitoring.example/v1/ServiceMonitor" }}
---
{apiVersion: monitoring.example/v1, kind: ServiceMonitor, metadata: {name: monitor, namespace: {{ .Release.Namespace }}}}
{{- end }}
`

func TestRepoServerRendersOnePatchSetForEachCluster(t *testing.T) {
	helm, err := exec.CommandContext(t.Context(), "../../.ci/tools", "helm").Output()
	require.NoError(t, err)
	t.Setenv("PATH", strings.TrimSpace(string(helm))+":"+os.Getenv("PATH"))
	url := serveGit(t, files{
		"chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "chart/values.yaml": "{zone: none, replicas: 0}", "chart/templates/all.yaml": chartObjects,
		appPath + "/patchset.yaml": sharedPatchSet, appPath + "/clusters/east.yaml": "zone: e1", appPath + "/clusters/west.yaml": "zone: w1",
	}) + "/allowed/repo"
	sidecar, _ := startSidecar(t, "")
	client := startRepoServer(t, sidecar)

	for _, app := range []struct {
		namespace, kubeVersion, api, cluster, replicas, summary string
		plugin                                                  v1alpha1.ApplicationSourcePlugin
	}{
		{"shop", "1.31", "monitoring.example/v1/ServiceMonitor", "east", "4", "31 shop e1 5", v1alpha1.ApplicationSourcePlugin{
			Parameters: v1alpha1.ApplicationSourcePluginParameters{
				{Name: "variables", OptionalMap: &v1alpha1.OptionalMap{Map: map[string]string{"CLUSTER": "east", "REPLICAS": "4"}}},
			},
		}},
		{"bank", "1.33", "monitoring.example/v1/Probe", "west", "1", "33 bank w1 2", v1alpha1.ApplicationSourcePlugin{
			Env: v1alpha1.Env{{Name: "CLUSTER", Value: "west"}},
		}},
		{"farm", "1.29", "v1/ConfigMap", "east", "7", "29 farm e1 8", v1alpha1.ApplicationSourcePlugin{
			Parameters: v1alpha1.ApplicationSourcePluginParameters{{Name: "CLUSTER", String_: new("east")}, {Name: "REPLICAS", String_: new("7")}},
		}},
	} {
		generate := func(source v1alpha1.ApplicationSource) map[string]*unstructured.Unstructured {
			source.RepoURL = url
			response, err := client.GenerateManifest(t.Context(), &apiclient.ManifestRequest{
				Repo: &v1alpha1.Repository{Repo: url}, Revision: "main", ApplicationSource: &source, AppName: "web",
				Namespace: app.namespace, KubeVersion: app.kubeVersion, ApiVersions: []string{"v1", app.api},
			})
			require.NoError(t, err)
			return byName(t, response.GetManifests())
		}
		app.plugin.Name = "patchset"
		ours := generate(v1alpha1.ApplicationSource{Path: appPath, Plugin: &app.plugin})
		assert.Equal(t, map[string]any{"summary": app.summary, "script": "kill $$ ${PID}"}, ours["web"].Object["data"])
		assert.Equal(t, app.namespace == "shop", ours["monitor"] != nil)

		native := generate(v1alpha1.ApplicationSource{Path: "chart", Helm: &v1alpha1.ApplicationSourceHelm{
			ValueFiles: []string{"../" + appPath + "/clusters/" + app.cluster + ".yaml"}, Parameters: []v1alpha1.HelmParameter{{Name: "replicas", Value: app.replicas}},
		}})
		// These are the differences that the docs name.
		delete(native, "test")
		for _, object := range native {
			object.SetNamespace(app.namespace)
		}
		assert.Equal(t, native, ours)
	}
}

func byName(t *testing.T, manifests []string) map[string]*unstructured.Unstructured {
	objects := map[string]*unstructured.Unstructured{}
	for _, text := range manifests {
		object := &unstructured.Unstructured{}
		require.NoError(t, json.Unmarshal([]byte(text), object))
		objects[object.GetName()] = object
	}
	return objects
}
