# A JSON patch, so that the sidecar goes last and the repo-server stays the default container.
- op: add
  path: /spec/template/spec/containers/-
  value:
    name: patchset
    image: patchset:dev
    command: [/var/run/argocd/argocd-cmp-server]
    env:
    # URL prefixes that PatchSets may fetch from, with commas between them.
    - {name: PATCHSET_ALLOWED_URLS, value: ""}
    # The user must be the repo-server's. It is 999 in both images, or the one that OpenShift assigns.
    securityContext:
      runAsNonRoot: true
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
      seccompProfile: {type: RuntimeDefault}
    volumeMounts:
    - {name: var-files, mountPath: /var/run/argocd}
    - {name: plugins, mountPath: /home/argocd/cmp-server/plugins}
    - {name: patchset-tmp, mountPath: /tmp}
- op: add
  path: /spec/template/spec/volumes/-
  value: {name: patchset-tmp, emptyDir: {}}
