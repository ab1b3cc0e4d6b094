apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata:
  finalizers:
    - patchset.dev/finalizer
  generation: 1
  labels:
    sharding.fluxcd.io/key: stored
  name: lantern
  namespace: stored
spec:
  sourceRef:
    kind: ExternalArtifact
    name: upstream
status:
  artifact:
    digest: sha256:7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745
    lastUpdateTime: "2026-12-29T16:24:05Z"
    metadata:
      org.opencontainers.image.revision: v1@sha256:b35377d670f42ae506acb977b4038e1b469cc3bc99942b206735c786a177028c
      patchset.dev/objects: H4sIAAAJbogA/6qu5apWSizIDEstKs7Mz1OyUiozVNJRys7MS1GyUnLOz0vLTPdNLFDSUcpLzE1VslJKNlAiWYsh6VqMSNdijF+LX2JuanFBYnIqwmHFGfkFSrVcgAEAjfUoHwQBAAA=
    path: patchset/stored/lantern/7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745.tar.gz
    revision: latest@sha256:16c27e47b4d316352d9c74690a0761ec6785ee7fb71565814e90530e9742f0ac
    size: 207
    url: http://patchset-controller.flux-system.svc/patchset/stored/lantern/7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745.tar.gz
  conditions:
    - lastTransitionTime: "2026-12-29T16:24:05Z"
      message: rendered v1@sha256:b35377d670f42ae506acb977b4038e1b469cc3bc99942b206735c786a177028c
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Ready
  inputDigest: sha256:408a834cd656a5790491807be3c1d92a68a40066d890353d633f207a356b3241
  observedGeneration: 1
  sources:
    - digest: sha256:b35377d670f42ae506acb977b4038e1b469cc3bc99942b206735c786a177028c
      kind: ExternalArtifact
      name: upstream
      namespace: stored
      revision: v1@sha256:b35377d670f42ae506acb977b4038e1b469cc3bc99942b206735c786a177028c
  state: Ready
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: ExternalArtifact
metadata:
  generation: 1
  labels:
    app.kubernetes.io/managed-by: patchset-controller
  name: lantern
  namespace: stored
  ownerReferences:
    - apiVersion: patchset.dev/v1alpha1
      blockOwnerDeletion: true
      controller: true
      kind: PatchSet
      name: lantern
      uid: ca70e2b9-9a6a-44b4-8921-b81dac3514e3
spec:
  sourceRef:
    apiVersion: patchset.dev/v1alpha1
    kind: PatchSet
    name: lantern
    namespace: stored
status:
  artifact:
    digest: sha256:7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745
    lastUpdateTime: "2026-12-29T16:24:05Z"
    metadata:
      org.opencontainers.image.revision: v1@sha256:b35377d670f42ae506acb977b4038e1b469cc3bc99942b206735c786a177028c
      patchset.dev/objects: H4sIAAAJbogA/6qu5apWSizIDEstKs7Mz1OyUiozVNJRys7MS1GyUnLOz0vLTPdNLFDSUcpLzE1VslJKNlAiWYsh6VqMSNdijF+LX2JuanFBYnIqwmHFGfkFSrVcgAEAjfUoHwQBAAA=
    path: patchset/stored/lantern/7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745.tar.gz
    revision: latest@sha256:16c27e47b4d316352d9c74690a0761ec6785ee7fb71565814e90530e9742f0ac
    size: 207
    url: http://patchset-controller.flux-system.svc/patchset/stored/lantern/7faf1280efcaf7d0522edf2c9c83e34d0d3d55be12e49d24fd3a76c761a1d745.tar.gz
  conditions:
    - lastTransitionTime: "2026-12-29T16:24:05Z"
      message: stored artifact for revision latest@sha256:16c27e47b4d316352d9c74690a0761ec6785ee7fb71565814e90530e9742f0ac
      observedGeneration: 1
      reason: Succeeded
      status: "True"
      type: Ready
