# A provider in Git, made fit for a restricted namespace, and applied by Flux.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: lantern, namespace: flux-system}
spec:
  url: https://git.example/lantern/provider.git
  ref: {tag: v1.4.0}
  interval: 1h
---
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: lantern}
  path: ./config/default
  podSecurity: {level: restricted, fix: true}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: lantern, namespace: flux-system}
spec:
  sourceRef: {kind: ExternalArtifact, name: lantern}
  interval: 1h
  prune: true
