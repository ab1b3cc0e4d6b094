apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern}
spec:
  path: upstream.yaml
  containerPatches:
  - name: proxy
    patch: |
      env: [{name: HTTPS_PROXY, value: "http://proxy.example:3128"}]
  podSecurity: {level: restricted, fix: true}
