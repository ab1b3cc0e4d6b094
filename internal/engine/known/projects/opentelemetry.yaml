name: OpenTelemetry operator
version: v0.158.0
groups:
  opentelemetry.io:
    namespaced: [ClusterObservability, Instrumentation, OpAMPBridge, OpenTelemetryCollector, TargetAllocator]
listRules:
- target: &OpenTelemetryCollector {group: opentelemetry.io, kind: OpenTelemetryCollector}
  path: spec.ports
  keys: [name]
- {target: *OpenTelemetryCollector, path: spec.configmaps, keys: [name]}
- {target: *OpenTelemetryCollector, path: spec.volumeClaimTemplates, keys: [metadata.name]}
# args, ports and the probes have forms of their own here, and so have no place.
workloads:
- target: {group: opentelemetry.io, kind: OpenTelemetryCollector}
  at: spec[mode=sidecar]
  pod: &sidecar
    spec.initContainers: initContainers
    spec.volumes: volumes
  containers: &containers
    otc-container:
      image: image
      imagePullPolicy: imagePullPolicy
      env: env
      envFrom: envFrom
      lifecycle: lifecycle
      resources: resources
      securityContext: securityContext
      volumeMounts: volumeMounts
- target: {group: opentelemetry.io, kind: OpenTelemetryCollector}
  at: spec.targetAllocator[enabled=true]
  pod: &placement
    spec.affinity: affinity
    spec.nodeSelector: nodeSelector
    spec.tolerations: tolerations
    spec.topologySpreadConstraints: topologySpreadConstraints
    spec.securityContext: podSecurityContext
    spec.serviceAccountName: serviceAccount
  containers:
    ta-container:
      image: image
      env: env
      resources: resources
      securityContext: securityContext
- target: {group: opentelemetry.io, version: v1alpha1, kind: OpenTelemetryCollector}
  at: spec[mode!=sidecar]
  pod: &pod
    <<: [*sidecar, *placement]
    metadata.annotations: podAnnotations
    spec.containers: additionalContainers
    spec.hostNetwork: hostNetwork
    spec.priorityClassName: priorityClassName
    spec.shareProcessNamespace: shareProcessNamespace
    spec.terminationGracePeriodSeconds: terminationGracePeriodSeconds
  containers: *containers
- target: {group: opentelemetry.io, kind: OpenTelemetryCollector, exclude: [{version: v1alpha1}]}
  at: spec[mode!=sidecar]
  pod:
    <<: *pod
    spec.dnsConfig: podDnsConfig
    spec.dnsPolicy: dnsPolicy
    spec.hostAliases: hostAliases
    spec.hostPID: hostPID
    spec.hostUsers: hostUsers
  containers: *containers
