# The provider's components, patched and wrapped for cluster-api-operator.
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern-components, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: lantern}
  path: ./config/default
  podSecurity: {level: restricted, fix: true}
  output:
    clusterAPIProvider:
      namespace: lantern-system
      version: v1.4.0
      metadata:
        sourceRef: {kind: GitRepository, name: lantern}
        path: ./metadata.yaml
