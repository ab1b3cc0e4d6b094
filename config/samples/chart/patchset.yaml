apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern}
spec:
  path: lantern
  helm: {namespace: lamps, values: {replicas: 2}}
  podPatches:
  - patch: 'spec: {nodeSelector: {pool: infra}}'
  imageMirrors: [{from: registry.example, to: mirror.example}]
