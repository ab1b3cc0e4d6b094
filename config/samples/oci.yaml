# A provider in a registry, with its images taken from a mirror.
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: lantern-oci, namespace: flux-system}
spec:
  url: oci://registry.example/lantern/manifests
  ref: {semver: 1.4.x}
  interval: 1h
---
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern-oci, namespace: flux-system}
spec:
  sourceRef: {kind: OCIRepository, name: lantern-oci}
  imageMirrors:
  - {from: registry.example, to: mirror.example/upstream}
