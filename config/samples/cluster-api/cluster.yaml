# The part of a cluster template that configures its workers.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers}
spec:
  template:
    spec:
      files: [{path: /etc/hosts, content: 127.0.0.1 localhost}]
      preKubeadmCommands: [swapoff -a]
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: cloud-provider, value: external}, {name: max-pods, value: "110"}]
