name: External Secrets
version: v2.9.0
groups:
  external-secrets.io:
    namespaced: [ExternalSecret, PushSecret, SecretStore]
    clusterScoped: [ClusterExternalSecret, ClusterPushSecret, ClusterSecretStore]
  generators.external-secrets.io:
    namespaced: [ACRAccessToken, BeyondtrustWorkloadCredentialsDynamicSecret, CloudsmithAccessToken, ECRAuthorizationToken, Fake,
      GCRAccessToken, GeneratorState, GithubAccessToken, GitlabDeployToken, Grafana, MFA, Password, QuayAccessToken, SSHKey,
      STSSessionToken, UUID, VaultDynamicSecret, Webhook]
    clusterScoped: [ClusterGenerator]
listRules:
- target: {group: external-secrets.io, kind: ExternalSecret}
  path: spec.data
  keys: [secretKey]
- target: {group: external-secrets.io, kind: ClusterExternalSecret}
  path: spec.externalSecretSpec.data
  keys: [secretKey]
