# A small provider, as its authors might ship it: without a security context.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lantern
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: lantern
spec:
  replicas: 1
  selector:
    matchLabels: {app: lantern}
  template:
    metadata:
      labels: {app: lantern}
    spec:
      serviceAccountName: lantern
      containers:
      - name: manager
        image: registry.example/lantern/manager:v1.4.0
        args:
        - --leader-elect
        - --v=0
        env:
        - name: REGION
          value: north
      - name: metrics
        image: registry.example/lantern/metrics:v1.4.0
