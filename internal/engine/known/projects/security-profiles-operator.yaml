name: Security Profiles Operator
version: v1.0.0
groups:
  security-profiles-operator.x-k8s.io:
    namespaced: [ProfileBinding, ProfileRecording, SecurityProfilesOperatorDaemon]
    clusterScoped: [AppArmorProfile, RawSelinuxProfile, SeccompProfile, SecurityProfileNodeStatus, SelinuxProfile]
listRules:
- target: &SeccompProfile {group: security-profiles-operator.x-k8s.io, kind: SeccompProfile}
  path: spec.architectures
  strategy: merge
- {target: *SeccompProfile, path: spec.flags, strategy: merge}
- target: {group: security-profiles-operator.x-k8s.io, kind: SecurityProfilesOperatorDaemon}
  path: spec.webhook.options
  keys: [name]
workloads:
# This names an image, but makes no Pod.
- target: {group: security-profiles-operator.x-k8s.io, kind: ProfileBinding}
