name: Flux
version: v2.9
groups:
  helm.toolkit.fluxcd.io:
    namespaced: [HelmRelease]
    protected: [HelmRelease]
  image.toolkit.fluxcd.io:
    namespaced: [ImagePolicy, ImageRepository, ImageUpdateAutomation]
  kustomize.toolkit.fluxcd.io:
    namespaced: [Kustomization]
    protected: [Kustomization]
  notification.toolkit.fluxcd.io:
    namespaced: [Alert, Provider, Receiver]
  source.extensions.fluxcd.io:
    namespaced: [ArtifactGenerator]
  source.toolkit.fluxcd.io:
    namespaced: [Bucket, ExternalArtifact, GitRepository, HelmChart, HelmRepository, OCIRepository]
listRules:
- target: &HelmRelease {group: helm.toolkit.fluxcd.io, kind: HelmRelease}
  path: spec.dependsOn
  keys: [name]
- {target: *HelmRelease, path: spec.test.filters, keys: [name]}
- target: &Kustomization {group: kustomize.toolkit.fluxcd.io, kind: Kustomization}
  path: spec.dependsOn
  keys: [name]
- {target: *Kustomization, path: spec.images, keys: [name]}
- {target: *Kustomization, path: spec.postBuild.substituteFrom, keys: [kind, name]}
- target: &ArtifactGenerator {group: source.extensions.fluxcd.io, kind: ArtifactGenerator}
  path: spec.sources
  keys: [alias]
- {target: *ArtifactGenerator, path: spec.artifacts, keys: [name]}
workloads:
# This names an image, but makes no Pod.
- target: {group: image.toolkit.fluxcd.io, kind: ImageRepository}
