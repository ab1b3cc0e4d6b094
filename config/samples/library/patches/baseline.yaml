# A library: a PatchSet without a source. It lives in Git, and is never applied to a cluster.
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: baseline}
spec:
  podPatches:
  - name: infra-nodes
    patch: |
      spec:
        tolerations: [{key: infra, operator: Exists}]
  containerPatches:
  - name: default-requests
    options: {ifAbsent: true}
    patch: |
      resources:
        requests: {cpu: 10m, memory: 64Mi}
  podSecurity: {level: restricted, fix: true}
