apiVersion: v1
kind: ServiceAccount
metadata:
  name: patchset-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: patchset-controller
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: patchset-controller}
subjects:
- {kind: ServiceAccount, name: patchset-controller}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: patchset-leader-election
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: patchset-leader-election
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: patchset-leader-election}
subjects:
- {kind: ServiceAccount, name: patchset-controller}
