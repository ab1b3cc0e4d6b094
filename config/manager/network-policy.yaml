# Artifacts are served without authentication, and may hold Secrets.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: patchset-controller
spec:
  podSelector:
    matchLabels: {app: patchset-controller}
  policyTypes: [Ingress]
  ingress:
  - ports:
    - port: 9090
    from:
    - podSelector:
        matchExpressions:
        # The controller itself reads an artifact when one PatchSet is the source of another.
        - key: app
          operator: In
          values: [kustomize-controller, helm-controller, source-watcher, patchset-controller]
  - ports:
    - port: 8080
