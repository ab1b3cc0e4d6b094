name: Istio
version: v1.30.3
groups:
  extensions.istio.io:
    namespaced: [TrafficExtension, WasmPlugin]
  networking.istio.io:
    namespaced: [DestinationRule, EnvoyFilter, Gateway, ProxyConfig, ServiceEntry, Sidecar, VirtualService, WorkloadEntry,
      WorkloadGroup]
  security.istio.io:
    namespaced: [AuthorizationPolicy, PeerAuthentication, RequestAuthentication]
  telemetry.istio.io:
    namespaced: [Telemetry]
listRules:
- target: {group: networking.istio.io, kind: DestinationRule}
  path: spec.subsets
  keys: [name]
- target: {group: networking.istio.io, kind: ServiceEntry}
  path: spec.ports
  keys: [name]
