name: Crossplane
version: v2.3.4
groups:
  apiextensions.crossplane.io:
    clusterScoped: [CompositeResourceDefinition, Composition, CompositionRevision, EnvironmentConfig,
      ManagedResourceActivationPolicy, ManagedResourceDefinition, Usage]
    protected: [CompositeResourceDefinition, ManagedResourceDefinition]
  ops.crossplane.io:
    clusterScoped: [CronOperation, Operation, WatchOperation]
  pkg.crossplane.io:
    clusterScoped: [Configuration, ConfigurationRevision, DeploymentRuntimeConfig, Function, FunctionRevision, ImageConfig, Lock,
      Provider, ProviderRevision]
    protected: [Configuration, Provider]
  protection.crossplane.io:
    namespaced: [Usage]
    clusterScoped: [ClusterUsage]
listRules:
- target: {group: apiextensions.crossplane.io, kind: Composition}
  path: spec.pipeline
  keys: [step]
- target: {group: apiextensions.crossplane.io, kind: CompositeResourceDefinition}
  path: spec.versions
  keys: [name]
- target: {group: ops.crossplane.io, kind: Operation}
  path: spec.pipeline
  keys: [step]
- target: {group: ops.crossplane.io, kind: CronOperation|WatchOperation}
  path: spec.operationTemplate.spec.pipeline
  keys: [step]
- target: {group: pkg.crossplane.io, kind: Provider|Configuration|Function}
  path: spec.packagePullSecrets
  keys: [name]
