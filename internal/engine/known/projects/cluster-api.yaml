name: Cluster API
version: v1.14.0
groups:
  addons.cluster.x-k8s.io:
    namespaced: [ClusterResourceSet, ClusterResourceSetBinding]
  bootstrap.cluster.x-k8s.io:
    namespaced: [KubeadmConfig, KubeadmConfigTemplate]
  cluster.x-k8s.io:
    namespaced: [Cluster, ClusterClass, Machine, MachineDeployment, MachineDrainRule, MachineHealthCheck, MachinePool, MachineSet]
    protected: [Cluster]
  controlplane.cluster.x-k8s.io:
    namespaced: [KubeadmControlPlane, KubeadmControlPlaneTemplate]
    protected: [KubeadmControlPlane]
  ipam.cluster.x-k8s.io:
    namespaced: [IPAddress, IPAddressClaim]
  runtime.cluster.x-k8s.io:
    clusterScoped: [ExtensionConfig]
listRules:
- target: &Cluster {group: cluster.x-k8s.io, kind: Cluster}
  path: spec.availabilityGates
  keys: [conditionType]
- {target: *Cluster, path: spec.topology.variables, keys: [name]}
- {target: *Cluster, path: spec.topology.controlPlane.variables.overrides, keys: [name]}
- {target: *Cluster, path: spec.topology.workers.machineDeployments, keys: [name]}
- {target: *Cluster, path: "spec.topology.workers.machineDeployments[].variables.overrides", keys: [name]}
- {target: *Cluster, path: spec.topology.workers.machinePools, keys: [name]}
- {target: *Cluster, path: "spec.topology.workers.machinePools[].variables.overrides", keys: [name]}
- target: &ClusterClass {group: cluster.x-k8s.io, kind: ClusterClass}
  path: spec.availabilityGates
  keys: [conditionType]
- {target: *ClusterClass, path: spec.patches, keys: [name]}
- {target: *ClusterClass, path: spec.variables, keys: [name]}
- {target: *ClusterClass, path: spec.workers.machineDeployments, keys: [class]}
- {target: *ClusterClass, path: spec.workers.machinePools, keys: [class]}
- target: &MachineDeployment {group: cluster.x-k8s.io, kind: MachineDeployment|MachineSet|MachinePool}
  path: spec.template.spec.readinessGates
  keys: [conditionType]
- {target: *MachineDeployment, path: spec.template.spec.taints, keys: [key, effect]}
- target: {group: addons.cluster.x-k8s.io, kind: ClusterResourceSet}
  path: spec.resources
  keys: [kind, name]
- target: &KubeadmConfig {group: bootstrap.cluster.x-k8s.io, kind: KubeadmConfig}
  path: spec.files
  keys: [path]
- {target: *KubeadmConfig, path: spec.users, keys: [name]}
- {target: *KubeadmConfig, path: "spec.users[].sshAuthorizedKeys", strategy: merge}
- {target: *KubeadmConfig, path: spec.bootCommands, strategy: append}
- {target: *KubeadmConfig, path: spec.preKubeadmCommands, strategy: append}
- {target: *KubeadmConfig, path: spec.postKubeadmCommands, strategy: append}
- {target: *KubeadmConfig, path: spec.diskSetup.partitions, keys: [device]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.apiServer.certSANs, strategy: merge}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.etcd.local.serverCertSANs, strategy: merge}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.etcd.local.peerCertSANs, strategy: merge}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.apiServer.extraVolumes, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.controllerManager.extraVolumes, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.scheduler.extraVolumes, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.apiServer.extraEnvs, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.controllerManager.extraEnvs, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.scheduler.extraEnvs, keys: [name]}
- {target: *KubeadmConfig, path: spec.clusterConfiguration.etcd.local.extraEnvs, keys: [name]}
- {target: *KubeadmConfig, path: spec.initConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmConfig, path: spec.initConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmConfig, path: spec.initConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- {target: *KubeadmConfig, path: spec.joinConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmConfig, path: spec.joinConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmConfig, path: spec.joinConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- target: &KubeadmConfig-v1beta2 {group: bootstrap.cluster.x-k8s.io, version: v1beta2, kind: KubeadmConfig}
  path: spec.clusterConfiguration.apiServer.extraArgs
  keys: [name]
- {target: *KubeadmConfig-v1beta2, path: spec.clusterConfiguration.controllerManager.extraArgs, keys: [name]}
- {target: *KubeadmConfig-v1beta2, path: spec.clusterConfiguration.scheduler.extraArgs, keys: [name]}
- {target: *KubeadmConfig-v1beta2, path: spec.clusterConfiguration.etcd.local.extraArgs, keys: [name]}
- {target: *KubeadmConfig-v1beta2, path: spec.initConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- {target: *KubeadmConfig-v1beta2, path: spec.joinConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- target: &KubeadmConfigTemplate {group: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate}
  path: spec.template.spec.files
  keys: [path]
- {target: *KubeadmConfigTemplate, path: spec.template.spec.users, keys: [name]}
- {target: *KubeadmConfigTemplate, path: "spec.template.spec.users[].sshAuthorizedKeys", strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.bootCommands, strategy: append}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.preKubeadmCommands, strategy: append}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.postKubeadmCommands, strategy: append}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.diskSetup.partitions, keys: [device]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.apiServer.certSANs, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.etcd.local.serverCertSANs, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.etcd.local.peerCertSANs, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.apiServer.extraVolumes, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.controllerManager.extraVolumes, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.scheduler.extraVolumes, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.apiServer.extraEnvs, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.controllerManager.extraEnvs, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.scheduler.extraEnvs, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.clusterConfiguration.etcd.local.extraEnvs, keys: [name]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.initConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.initConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.initConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.joinConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.joinConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmConfigTemplate, path: spec.template.spec.joinConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- target: &KubeadmConfigTemplate-v1beta2 {group: bootstrap.cluster.x-k8s.io, version: v1beta2, kind: KubeadmConfigTemplate}
  path: spec.template.spec.clusterConfiguration.apiServer.extraArgs
  keys: [name]
- {target: *KubeadmConfigTemplate-v1beta2, path: spec.template.spec.clusterConfiguration.controllerManager.extraArgs, keys: [name]}
- {target: *KubeadmConfigTemplate-v1beta2, path: spec.template.spec.clusterConfiguration.scheduler.extraArgs, keys: [name]}
- {target: *KubeadmConfigTemplate-v1beta2, path: spec.template.spec.clusterConfiguration.etcd.local.extraArgs, keys: [name]}
- {target: *KubeadmConfigTemplate-v1beta2, path: spec.template.spec.initConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- {target: *KubeadmConfigTemplate-v1beta2, path: spec.template.spec.joinConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- target: &KubeadmControlPlane {group: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane}
  path: spec.kubeadmConfigSpec.files
  keys: [path]
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.users, keys: [name]}
- {target: *KubeadmControlPlane, path: "spec.kubeadmConfigSpec.users[].sshAuthorizedKeys", strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.bootCommands, strategy: append}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.preKubeadmCommands, strategy: append}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.postKubeadmCommands, strategy: append}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.diskSetup.partitions, keys: [device]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.serverCertSANs, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.peerCertSANs, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.initConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.joinConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmControlPlane, path: spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- target: &KubeadmControlPlane-v1beta2 {group: controlplane.cluster.x-k8s.io, version: v1beta2, kind: KubeadmControlPlane}
  path: spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs
  keys: [name]
- {target: *KubeadmControlPlane-v1beta2, path: spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs, keys: [name]}
- {target: *KubeadmControlPlane-v1beta2, path: spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs, keys: [name]}
- {target: *KubeadmControlPlane-v1beta2, path: spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.extraArgs, keys: [name]}
- {target: *KubeadmControlPlane-v1beta2, path: spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- {target: *KubeadmControlPlane-v1beta2, path: spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- target: &KubeadmControlPlaneTemplate {group: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlaneTemplate}
  path: spec.template.spec.kubeadmConfigSpec.files
  keys: [path]
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.users, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: "spec.template.spec.kubeadmConfigSpec.users[].sshAuthorizedKeys", strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.bootCommands, strategy: append}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.preKubeadmCommands, strategy: append}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.postKubeadmCommands, strategy: append}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.diskSetup.partitions, keys: [device]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.apiServer.certSANs, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.serverCertSANs, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.peerCertSANs, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraVolumes, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.extraEnvs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.initConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.joinConfiguration.skipPhases, strategy: merge}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.taints, keys: [key, effect]}
- {target: *KubeadmControlPlaneTemplate, path: spec.template.spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.ignorePreflightErrors, strategy: merge}
- target: &KubeadmControlPlaneTemplate-v1beta2 {group: controlplane.cluster.x-k8s.io, version: v1beta2, kind: KubeadmControlPlaneTemplate}
  path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs
  keys: [name]
- {target: *KubeadmControlPlaneTemplate-v1beta2, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.controllerManager.extraArgs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate-v1beta2, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.scheduler.extraArgs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate-v1beta2, path: spec.template.spec.kubeadmConfigSpec.clusterConfiguration.etcd.local.extraArgs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate-v1beta2, path: spec.template.spec.kubeadmConfigSpec.initConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
- {target: *KubeadmControlPlaneTemplate-v1beta2, path: spec.template.spec.kubeadmConfigSpec.joinConfiguration.nodeRegistration.kubeletExtraArgs, keys: [name]}
