# One cluster's PatchSet: the shared library first, then what is its own.
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: lantern}
  path: ./config/default
  patchesFrom:
  - sourceRef: {kind: GitRepository, name: platform}
    path: ./patches
  containerPatches:
  - name: region
    containers: {names: [manager]}
    patch: |
      env: [{name: REGION, value: west}]
