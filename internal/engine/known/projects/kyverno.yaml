name: Kyverno
version: v1.19.0
groups:
  kyverno.io:
    namespaced: [CleanupPolicy, Policy, PolicyException, UpdateRequest]
    clusterScoped: [ClusterCleanupPolicy, ClusterPolicy, GlobalContextEntry]
  policies.kyverno.io:
    namespaced: [NamespacedDeletingPolicy, NamespacedGeneratingPolicy, NamespacedImageValidatingPolicy, NamespacedMutatingPolicy,
      NamespacedValidatingPolicy, PolicyException]
    clusterScoped: [DeletingPolicy, GeneratingPolicy, ImageValidatingPolicy, MutatingPolicy, ValidatingPolicy]
  reports.kyverno.io:
    namespaced: [EphemeralReport]
    clusterScoped: [ClusterEphemeralReport]
  wgpolicyk8s.io:
    namespaced: [PolicyReport]
    clusterScoped: [ClusterPolicyReport]
listRules:
- target: {group: kyverno.io, kind: ClusterPolicy|Policy}
  path: spec.rules
  keys: [name]
- target: {group: kyverno.io, kind: PolicyException}
  path: spec.exceptions
  keys: [policyName]
- target: &CELPolicy {group: policies.kyverno.io, kind: "(Namespaced)?(Validating|Mutating|Generating|ImageValidating)Policy"}
  path: spec.matchConditions
  keys: [name]
- {target: *CELPolicy, path: spec.variables, keys: [name]}
