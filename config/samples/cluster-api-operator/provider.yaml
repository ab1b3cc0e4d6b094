apiVersion: operator.cluster.x-k8s.io/v1alpha2
kind: InfrastructureProvider
metadata: {name: lantern, namespace: lantern-system}
spec:
  version: v1.4.0
  fetchConfig:
    selector:
      matchLabels:
        patchset.dev/provider: lantern-components
