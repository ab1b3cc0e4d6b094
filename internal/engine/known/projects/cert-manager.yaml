name: cert-manager
version: v1.21.1
groups:
  acme.cert-manager.io:
    namespaced: [Challenge, Order]
  cert-manager.io:
    namespaced: [Certificate, CertificateRequest, Issuer]
    clusterScoped: [ClusterIssuer]
listRules:
- target: {group: cert-manager.io, kind: Certificate}
  path: spec.additionalOutputFormats
  keys: [type]
