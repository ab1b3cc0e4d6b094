apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: nodes}
spec:
  path: cluster.yaml
  patches:
  - target: {kind: KubeadmConfigTemplate}
    patch: |
      spec:
        template:
          spec:
            files: [{path: /etc/sysctl.d/90-maps.conf, content: vm.max_map_count=262144}]
            preKubeadmCommands: [sysctl --system]
            joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [{name: max-pods, value: "250"}]}}
