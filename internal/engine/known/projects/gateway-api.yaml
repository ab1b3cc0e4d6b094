name: Gateway API
version: v1.6.1
groups:
  gateway.networking.k8s.io:
    namespaced: [BackendTLSPolicy, GRPCRoute, Gateway, HTTPRoute, ListenerSet, ReferenceGrant, TCPRoute, TLSRoute, UDPRoute]
    clusterScoped: [GatewayClass]
listRules:
- target: {group: gateway.networking.k8s.io, kind: Gateway|ListenerSet}
  path: spec.listeners
  keys: [name]
