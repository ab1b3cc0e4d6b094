apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Flux's own namespace, whose network policy lets the controller reach source-controller. It is not
# listed as a resource, so that deleting these leaves Flux alone.
namespace: flux-system
labels:
- pairs: {app.kubernetes.io/part-of: patchset}
resources:
- ../crd
- ../rbac
- ../manager
images:
- {name: patchset, newTag: dev}
