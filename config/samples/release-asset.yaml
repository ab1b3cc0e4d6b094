# A release asset. The controller needs --allowed-urls=https://releases.example/lantern.
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern-release, namespace: flux-system}
spec:
  url: https://releases.example/lantern/v1.4.0/components.yaml
  # What sha256sum prints for that file.
  digest: sha256:0000000000000000000000000000000000000000000000000000000000000000
  containerPatches:
  - name: verbose
    containers: {names: [manager]}
    patch: |
      args:
      - $patch: flags
      - --v=4
