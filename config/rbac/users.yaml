apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: patchset-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [patchset.dev]
  resources: [patchsets]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: patchset-editor
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [patchset.dev]
  resources: [patchsets]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
