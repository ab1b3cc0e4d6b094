name: Prometheus operator
version: v0.93.0
groups:
  monitoring.coreos.com:
    namespaced: [Alertmanager, AlertmanagerConfig, PodMonitor, Probe, Prometheus, PrometheusAgent, PrometheusRule, ScrapeConfig,
      ServiceMonitor, ThanosRuler]
    protected: [Alertmanager, Prometheus]
    # No CRD shows these. They are from the operator's pkg/prometheus and pkg/alertmanager.
    volumes:
      Prometheus: &volumes [config, config-*, tls-assets, web-config*, secret-*, configmap-*, log-file, prometheus-*, prom-agent-*, thanos-*]
      PrometheusAgent: *volumes
      Alertmanager: [config-*, tls-assets, web-config*, secret-*, configmap-*, cluster-tls-*, notification-templates, alertmanager-*]
listRules:
- target: &Prometheus {group: monitoring.coreos.com, kind: Prometheus|PrometheusAgent|Alertmanager|ThanosRuler}
  path: spec.additionalArgs
  keys: [name]
- {target: *Prometheus, path: spec.enableFeatures, strategy: merge}
- {target: *Prometheus, path: spec.hostAliases, keys: [ip]}
- target: &Alertmanager {group: monitoring.coreos.com, kind: Alertmanager|Prometheus|PrometheusAgent}
  path: spec.secrets
  strategy: merge
- {target: *Alertmanager, path: spec.configMaps, strategy: merge}
- target: {group: monitoring.coreos.com, kind: Prometheus|PrometheusAgent}
  path: spec.scrapeClasses
  keys: [name]
- target: {group: monitoring.coreos.com, kind: Prometheus}
  path: spec.thanos.additionalArgs
  keys: [name]
- target: {group: monitoring.coreos.com, kind: PrometheusRule}
  path: spec.groups
  keys: [name]
- target: &AlertmanagerConfig-v1alpha1 {group: monitoring.coreos.com, version: v1alpha1, kind: AlertmanagerConfig}
  path: spec.receivers
  keys: [name]
- {target: *AlertmanagerConfig-v1alpha1, path: spec.muteTimeIntervals, keys: [name]}
- target: {group: monitoring.coreos.com, kind: ServiceMonitor}
  path: spec.targetLabels
  strategy: merge
- target: {group: monitoring.coreos.com, kind: ServiceMonitor|PodMonitor}
  path: spec.podTargetLabels
  strategy: merge
# The operator merges spec.containers into its own containers by name. It would replace their args and command
# as a whole, so those have no place.
workloads:
- target: {group: monitoring.coreos.com, kind: ThanosRuler}
  pod: &pod
    metadata.labels: podMetadata.labels
    metadata.annotations: podMetadata.annotations
    spec.affinity: affinity
    spec.containers: containers
    spec.dnsConfig: dnsConfig
    spec.dnsPolicy: dnsPolicy
    spec.enableServiceLinks: enableServiceLinks
    spec.hostAliases: hostAliases
    spec.hostUsers: hostUsers
    spec.imagePullSecrets: imagePullSecrets
    spec.initContainers: initContainers
    spec.nodeSelector: nodeSelector
    spec.priorityClassName: priorityClassName
    spec.schedulerName: schedulerName
    spec.securityContext: securityContext
    spec.serviceAccountName: serviceAccountName
    spec.terminationGracePeriodSeconds: terminationGracePeriodSeconds
    spec.tolerations: tolerations
    spec.topologySpreadConstraints: topologySpreadConstraints
    spec.volumes: volumes
  containers:
    thanos-ruler:
      image: image
      imagePullPolicy: imagePullPolicy
      resources: resources
      volumeMounts: volumeMounts
      env: containers[name=thanos-ruler].env
      envFrom: containers[name=thanos-ruler].envFrom
      securityContext: containers[name=thanos-ruler].securityContext
      terminationMessagePolicy: containers[name=thanos-ruler].terminationMessagePolicy
      ports: containers[name=thanos-ruler].ports
      lifecycle: containers[name=thanos-ruler].lifecycle
      livenessProbe: containers[name=thanos-ruler].livenessProbe
      readinessProbe: containers[name=thanos-ruler].readinessProbe
      startupProbe: containers[name=thanos-ruler].startupProbe
    config-reloader: &config-reloader
      image: containers[name=config-reloader].image
      imagePullPolicy: containers[name=config-reloader].imagePullPolicy
      resources: containers[name=config-reloader].resources
      volumeMounts: containers[name=config-reloader].volumeMounts
      env: containers[name=config-reloader].env
      envFrom: containers[name=config-reloader].envFrom
      securityContext: containers[name=config-reloader].securityContext
      terminationMessagePolicy: containers[name=config-reloader].terminationMessagePolicy
      ports: containers[name=config-reloader].ports
      lifecycle: containers[name=config-reloader].lifecycle
      livenessProbe: containers[name=config-reloader].livenessProbe
      readinessProbe: containers[name=config-reloader].readinessProbe
      startupProbe: containers[name=config-reloader].startupProbe
- target: {group: monitoring.coreos.com, kind: Alertmanager}
  pod: &full-pod
    <<: *pod
    spec.automountServiceAccountToken: automountServiceAccountToken
    spec.hostNetwork: hostNetwork
  containers:
    alertmanager:
      image: image
      imagePullPolicy: imagePullPolicy
      resources: resources
      volumeMounts: volumeMounts
      env: containers[name=alertmanager].env
      envFrom: containers[name=alertmanager].envFrom
      securityContext: containers[name=alertmanager].securityContext
      terminationMessagePolicy: containers[name=alertmanager].terminationMessagePolicy
      ports: containers[name=alertmanager].ports
      lifecycle: containers[name=alertmanager].lifecycle
      livenessProbe: containers[name=alertmanager].livenessProbe
      readinessProbe: containers[name=alertmanager].readinessProbe
      startupProbe: containers[name=alertmanager].startupProbe
    config-reloader: *config-reloader
    init-config-reloader: &init-config-reloader
      image: initContainers[name=init-config-reloader].image
      imagePullPolicy: initContainers[name=init-config-reloader].imagePullPolicy
      resources: initContainers[name=init-config-reloader].resources
      volumeMounts: initContainers[name=init-config-reloader].volumeMounts
      env: initContainers[name=init-config-reloader].env
      envFrom: initContainers[name=init-config-reloader].envFrom
      securityContext: initContainers[name=init-config-reloader].securityContext
      terminationMessagePolicy: initContainers[name=init-config-reloader].terminationMessagePolicy
- target: {group: monitoring.coreos.com, kind: PrometheusAgent}
  pod: *full-pod
  containers: &prometheus
    prometheus:
      image: image
      imagePullPolicy: imagePullPolicy
      resources: resources
      volumeMounts: volumeMounts
      env: containers[name=prometheus].env
      envFrom: containers[name=prometheus].envFrom
      securityContext: containers[name=prometheus].securityContext
      terminationMessagePolicy: containers[name=prometheus].terminationMessagePolicy
      ports: containers[name=prometheus].ports
      lifecycle: containers[name=prometheus].lifecycle
      livenessProbe: containers[name=prometheus].livenessProbe
      readinessProbe: containers[name=prometheus].readinessProbe
      startupProbe: containers[name=prometheus].startupProbe
    config-reloader: *config-reloader
    init-config-reloader: *init-config-reloader
- target: {group: monitoring.coreos.com, kind: Prometheus}
  pod: *full-pod
  containers:
    <<: *prometheus
    thanos-sidecar:
      image: thanos?.image
      resources: thanos?.resources
      volumeMounts: thanos?.volumeMounts
      imagePullPolicy: containers[name=thanos-sidecar].imagePullPolicy
      env: containers[name=thanos-sidecar].env
      envFrom: containers[name=thanos-sidecar].envFrom
      securityContext: containers[name=thanos-sidecar].securityContext
      terminationMessagePolicy: containers[name=thanos-sidecar].terminationMessagePolicy
      ports: containers[name=thanos-sidecar].ports
      lifecycle: containers[name=thanos-sidecar].lifecycle
      livenessProbe: containers[name=thanos-sidecar].livenessProbe
      readinessProbe: containers[name=thanos-sidecar].readinessProbe
      startupProbe: containers[name=thanos-sidecar].startupProbe
