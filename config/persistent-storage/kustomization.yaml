# Keeps the artifacts on a volume, so that a new Pod also has those that it cannot render.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- claim.yaml
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: patchset-controller}
    spec:
      template:
        spec:
          # The volume needs an owner. On OpenShift, which assigns one, remove this line.
          securityContext: {runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532}
          volumes:
          - {name: data, emptyDir: null, persistentVolumeClaim: {claimName: patchset-controller}}
