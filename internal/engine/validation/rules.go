package validation

import (
	"math"

	"k8s.io/apimachinery/pkg/util/validation"
)

const (
	core      = "api.core.v1."
	apps      = "api.apps.v1."
	batch     = "api.batch.v1."
	admission = "api.admissionregistration.v1."
	network   = "api.networking.v1."
	scaling   = "api.autoscaling.v2."
	rbac      = "api.rbac.v1."
	meta      = "apimachinery.pkg.apis.meta.v1."

	largestPort = 65535
	largestMode = 0o777
)

func notNegative(names ...string) rule { return between(0, math.MaxInt32, names...) }
func atLeastOne(names ...string) rule  { return between(1, math.MaxInt32, names...) }

func label(names ...string) rule     { return formatted(validation.IsDNS1123Label, names...) }
func subdomain(names ...string) rule { return formatted(validation.IsDNS1123Subdomain, names...) }

// rules are the API server's checks beyond the schema, by the name of the type; "metadata" applies to any
// object. e2e/validity tests that a real API server refuses everything that a rule does.
var rules = map[string][]rule{
	"metadata":                        {labels("labels"), annotations, objectName, label("namespace")},
	meta + "LabelSelector":            {labels("matchLabels")},
	meta + "LabelSelectorRequirement": {valuesFitOperator, formatted(validation.IsQualifiedName, "key")},

	apps + "DeploymentSpec":            {selectsItsPods, restartsAlways, canMeetDeadline, notNegative("replicas", "minReadySeconds", "revisionHistoryLimit")},
	apps + "ReplicaSetSpec":            {selectsItsPods, restartsAlways, notNegative("replicas", "minReadySeconds")},
	apps + "StatefulSetSpec":           {selectsItsPods, restartsAlways, notNegative("replicas", "minReadySeconds")},
	apps + "DaemonSetSpec":             {selectsItsPods, restartsAlways, notNegative("minReadySeconds", "revisionHistoryLimit")},
	apps + "DeploymentStrategy":        {when("type", []string{"Recreate"}, forbidden("with the type Recreate", "rollingUpdate"))},
	apps + "StatefulSetUpdateStrategy": {when("type", []string{"OnDelete"}, forbidden("with the type OnDelete", "rollingUpdate"))},
	apps + "RollingUpdateDeployment":   {countOrPercent("maxSurge", "maxUnavailable"), makesProgress},
	batch + "JobSpec":                  {endsSomeTime, notNegative("parallelism", "completions", "backoffLimit", "ttlSecondsAfterFinished")},
	batch + "CronJobSpec":              {formatted(cronSchedule, "schedule"), notNegative("successfulJobsHistoryLimit", "failedJobsHistoryLimit")},

	core + "PodTemplateSpec": {inside("metadata", labels("labels")), inside("metadata", annotations)},
	core + "PodSpec": {
		distinct("name", "containers", "containers", "initContainers"), distinct("name", "volumes", "volumes"), mountsHaveVolumes,
		onlySidecarsHaveProbes, labels("nodeSelector"), subdomain("serviceAccountName", "priorityClassName", "runtimeClassName", "nodeName"),
		label("hostname", "subdomain"), when("hostNetwork", []string{"true"}, hostPortsAreContainerPorts),
		when("dnsPolicy", []string{"None"}, required("dnsConfig")),
	},
	core + "Container": {
		label("name"), required("image"), distinctPortNames("containerPort"), distinct("mountPath", "mounts", "volumeMounts"),
		inside("livenessProbe", between(0, 1, "successThreshold")), inside("startupProbe", between(0, 1, "successThreshold")),
	},
	core + "ContainerPort":        {required("containerPort"), between(1, largestPort, "containerPort"), between(0, largestPort, "hostPort"), formatted(validation.IsValidPortName, "name")},
	core + "ResourceRequirements": {requestsWithinLimits, devicesHaveLimits, keysFormatted(resourceName, "limits", "requests")},
	core + "EnvVar":               {formatted(validation.IsRelaxedEnvVarName, "name"), atMostOne("value", "valueFrom")},
	core + "EnvVarSource":         {exactlyOne("configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef")},
	core + "EnvFromSource":        {exactlyOne("configMapRef", "secretRef")},
	core + "ConfigMapEnvSource":   {required("name")},
	core + "SecretEnvSource":      {required("name")},
	core + "ConfigMapKeySelector": {required("name"), subdomain("name"), formatted(validation.IsConfigMapKey, "key")},
	core + "SecretKeySelector":    {required("name"), subdomain("name"), formatted(validation.IsConfigMapKey, "key")},
	core + "ObjectFieldSelector":  {formatted(downwardField, "fieldPath")},
	core + "VolumeMount":          {atMostOne("subPath", "subPathExpr"), formatted(descendingPath, "subPath")},
	core + "Probe": {
		exactlyOne("exec", "httpGet", "tcpSocket", "grpc"),
		notNegative("initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"),
	},
	core + "LifecycleHandler":   {exactlyOne("exec", "httpGet", "tcpSocket", "sleep")},
	core + "ExecAction":         {required("command")},
	core + "HTTPGetAction":      {required("port"), between(1, largestPort, "port"), formatted(validation.IsValidPortName, "port")},
	core + "TCPSocketAction":    {required("port"), between(1, largestPort, "port"), formatted(validation.IsValidPortName, "port")},
	core + "GRPCAction":         {required("port"), between(1, largestPort, "port")},
	core + "SecurityContext":    {privilegedMayEscalate, notNegative("runAsUser", "runAsGroup")},
	core + "PodSecurityContext": {notNegative("runAsUser", "runAsGroup", "fsGroup")},
	core + "SeccompProfile":     {localProfile},
	core + "AppArmorProfile":    {localProfile},

	core + "Volume":                {label("name"), hasOneSource},
	core + "ConfigMapVolumeSource": {required("name"), between(0, largestMode, "defaultMode")},
	core + "SecretVolumeSource":    {required("secretName"), between(0, largestMode, "defaultMode")},
	core + "ProjectedVolumeSource": {between(0, largestMode, "defaultMode")},
	core + "KeyToPath":             {formatted(descendingPath, "path"), between(0, largestMode, "mode")},
	core + "Toleration": {
		formatted(validation.IsQualifiedName, "key"), when("key", []string{""}, required("operator"), oneOf("operator", "Exists")),
		when("operator", []string{"", "Equal"}, formatted(validation.IsValidLabelValue, "value")),
		when("operator", []string{"Gt", "Lt"}, oneOf("operator", "Equal", "Exists")), // behind a feature gate that is off
		when("operator", []string{"Exists"}, forbidden("with the operator Exists", "value")),
		when("effect", []string{"", "NoSchedule", "PreferNoSchedule"}, forbidden("unless the effect is NoExecute", "tolerationSeconds")),
	},
	core + "TopologySpreadConstraint": {
		required("maxSkew"), atLeastOne("maxSkew", "minDomains"),
		when("whenUnsatisfiable", []string{"ScheduleAnyway"}, forbidden("unless whenUnsatisfiable is DoNotSchedule", "minDomains")),
	},
	core + "NodeSelectorRequirement": {valuesFitOperator, formatted(validation.IsQualifiedName, "key")},
	core + "PreferredSchedulingTerm": {required("weight"), between(1, 100, "weight")},
	core + "WeightedPodAffinityTerm": {required("weight"), between(1, 100, "weight")},
	core + "HostAlias":               {formatted(ipAddress, "ip"), itemsFormatted(validation.IsDNS1123Subdomain, "hostnames", "host name")},

	core + "ServiceSpec": {
		distinctPortNames("port"), severalPortsHaveNames, portsFitType, labels("selector"), reachableFromOutside,
		itemsFormatted(sourceRange, "loadBalancerSourceRanges", "range"),
		when("type", []string{"ExternalName"}, required("externalName")),
		when("type", []string{"", "ClusterIP", "NodePort", "ExternalName"},
			forbidden("unless the type is LoadBalancer", "loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts")),
	},
	core + "ServicePort": {
		label("name"), required("port"), between(1, largestPort, "port"), between(0, largestPort, "targetPort"),
		formatted(validation.IsValidPortName, "targetPort"),
	},
	core + "PersistentVolumeClaimSpec": {required("accessModes"), singlePodAccessStandsAlone, requestsStorage, subdomain("storageClassName")},
	core + "ConfigMap":                 {keysFormatted(validation.IsConfigMapKey, "data", "binaryData"), keysAreTextOrBinary},
	core + "Secret":                    {keysFormatted(validation.IsConfigMapKey, "data", "stringData")},

	"api.policy.v1.PodDisruptionBudgetSpec": {atMostOne("minAvailable", "maxUnavailable"), countOrPercent("minAvailable", "maxUnavailable")},

	rbac + "PolicyRule":         {grantsSomething},
	rbac + "Subject":            {oneOf("kind", "ServiceAccount", "User", "Group"), subjectFitsKind},
	rbac + "RoleRef":            {oneOf("kind", "Role", "ClusterRole"), oneOf("apiGroup", rbacGroup)},
	rbac + "ClusterRoleBinding": {inside("roleRef", when("kind", []string{"Role"}, oneOf("kind", "ClusterRole")))},
	rbac + "AggregationRule":    {required("clusterRoleSelectors")},

	network + "IngressSpec": {anyOf("rules", "defaultBackend"), subdomain("ingressClassName")},
	network + "IngressRule": {formatted(ingressHost, "host")},
	network + "IngressTLS":  {itemsFormatted(hostName, "hosts", "host"), subdomain("secretName")},
	network + "HTTPIngressPath": {
		formatted(startingWith("/"), "path"), when("pathType", []string{"Exact", "Prefix"}, required("path"), formatted(cleanPath, "path")),
	},
	network + "IngressBackend":        {exactlyOne("service", "resource")},
	network + "IngressServiceBackend": {formatted(validation.IsDNS1035Label, "name")},
	network + "ServiceBackendPort":    {namesOnePort, between(0, largestPort, "number"), formatted(validation.IsValidPortName, "name")},
	network + "NetworkPolicyPeer":     {selectsOnePeer},
	network + "NetworkPolicyPort":     {between(1, largestPort, "port", "endPort"), formatted(validation.IsValidPortName, "port"), portRange},
	network + "IPBlock":               {formatted(cidr, "cidr"), itemsFormatted(cidr, "except", "cidr"), exceptionsAreInside},

	"api.autoscaling.v1.HorizontalPodAutoscalerSpec": {
		required("maxReplicas"), atLeastOne("maxReplicas", "targetCPUUtilizationPercentage"), notNegative("minReplicas"), ordered("minReplicas", "maxReplicas"),
	},
	scaling + "HorizontalPodAutoscalerSpec": {
		required("maxReplicas"), atLeastOne("maxReplicas"), notNegative("minReplicas"), ordered("minReplicas", "maxReplicas"), scalesToZero,
	},
	scaling + "MetricSpec":                    {oneOf("type", metricTypes...), metricFitsType},
	scaling + "MetricTarget":                  {oneOf("type", "Utilization", "Value", "AverageValue"), atLeastOne("averageUtilization"), positive("value", "averageValue")},
	scaling + "ResourceMetricSource":          {inside("target", exactlyOne("averageUtilization", "averageValue"))},
	scaling + "ContainerResourceMetricSource": {inside("target", exactlyOne("averageUtilization", "averageValue")), label("container")},
	scaling + "PodsMetricSource":              {inside("target", required("averageValue"))},
	scaling + "ObjectMetricSource":            {inside("target", anyOf("value", "averageValue"))},
	scaling + "ExternalMetricSource":          {inside("target", exactlyOne("value", "averageValue"))},
	scaling + "HPAScalingRules":               {between(0, 3600, "stabilizationWindowSeconds"), oneOf("selectPolicy", "Max", "Min", "Disabled")},
	scaling + "HPAScalingPolicy":              {oneOf("type", "Pods", "Percent"), required("value", "periodSeconds"), atLeastOne("value"), between(1, 1800, "periodSeconds")},

	admission + "ValidatingWebhookConfiguration": {distinct("name", "webhooks", "webhooks")},
	admission + "MutatingWebhookConfiguration":   {distinct("name", "webhooks", "webhooks")},
	admission + "ValidatingWebhook":              {formatted(webhookName, "name"), between(1, 30, "timeoutSeconds"), oneOf("sideEffects", "None", "NoneOnDryRun")},
	admission + "MutatingWebhook":                {formatted(webhookName, "name"), between(1, 30, "timeoutSeconds"), oneOf("sideEffects", "None", "NoneOnDryRun")},
	admission + "WebhookClientConfig":            {exactlyOne("service", "url"), formatted(startingWith("https://"), "url")},
	admission + "ServiceReference":               {between(1, largestPort, "port"), formatted(startingWith("/"), "path")},
	admission + "RuleWithOperations":             {required("operations", "apiGroups", "apiVersions", "resources")},
}
