name: KEDA
version: v2.20.2
groups:
  eventing.keda.sh:
    namespaced: [CloudEventSource]
    clusterScoped: [ClusterCloudEventSource]
  keda.sh:
    namespaced: [ScaledJob, ScaledObject, TriggerAuthentication]
    clusterScoped: [ClusterTriggerAuthentication]
listRules:
- target: &TriggerAuthentication {group: keda.sh, kind: TriggerAuthentication|ClusterTriggerAuthentication}
  path: spec.secretTargetRef
  keys: [parameter]
- {target: *TriggerAuthentication, path: spec.configMapTargetRef, keys: [parameter]}
- {target: *TriggerAuthentication, path: spec.env, keys: [parameter]}
- {target: *TriggerAuthentication, path: spec.hashiCorpVault.secrets, keys: [parameter]}
- {target: *TriggerAuthentication, path: spec.azureKeyVault.secrets, keys: [parameter]}
- {target: *TriggerAuthentication, path: spec.awsSecretManager.secrets, keys: [parameter]}
- {target: *TriggerAuthentication, path: spec.gcpSecretManager.secrets, keys: [parameter]}
