name: Strimzi
version: 1.2.0, 0.48.0
groups:
  core.strimzi.io:
    namespaced: [StrimziPodSet]
  kafka.strimzi.io:
    namespaced: [Kafka, KafkaBridge, KafkaConnect, KafkaConnector, KafkaMirrorMaker2, KafkaNodePool, KafkaRebalance, KafkaTopic,
      KafkaUser]
    protected: [Kafka, KafkaNodePool, KafkaTopic]
listRules:
- target: &Kafka {group: kafka.strimzi.io, kind: Kafka}
  path: spec.kafka.listeners
  keys: [name]
- {target: *Kafka, path: spec.kafka.jvmOptions.javaSystemProperties, keys: [name]}
- target: &KafkaNodePool {group: kafka.strimzi.io, kind: KafkaNodePool}
  path: spec.storage.volumes
  keys: [id]
- {target: *KafkaNodePool, path: spec.jvmOptions.javaSystemProperties, keys: [name]}
- target: &KafkaConnect {group: kafka.strimzi.io, kind: KafkaConnect}
  path: spec.build.plugins
  keys: [name]
- {target: *KafkaConnect, path: spec.plugins, keys: [name]}
- {target: *KafkaConnect, path: spec.jvmOptions.javaSystemProperties, keys: [name]}
workloads:
# From v1 on, the brokers' resources are set on the node pools.
- target: {group: kafka.strimzi.io, kind: Kafka, exclude: [{version: v1beta2}]}
  at: spec.kafka
  pod: &pod
    metadata.labels: template.pod.metadata.labels
    metadata.annotations: template.pod.metadata.annotations
    spec.affinity: template.pod.affinity
    spec.dnsConfig: template.pod.dnsConfig
    spec.dnsPolicy: template.pod.dnsPolicy
    spec.enableServiceLinks: template.pod.enableServiceLinks
    spec.hostAliases: template.pod.hostAliases
    spec.imagePullSecrets: template.pod.imagePullSecrets
    spec.priorityClassName: template.pod.priorityClassName
    spec.schedulerName: template.pod.schedulerName
    spec.securityContext: template.pod.securityContext
    spec.terminationGracePeriodSeconds: template.pod.terminationGracePeriodSeconds
    spec.tolerations: template.pod.tolerations
    spec.topologySpreadConstraints: template.pod.topologySpreadConstraints
    spec.volumes: template.pod.volumes
  containers:
    kafka: &kafka
      image: image
      env: template.kafkaContainer.env
      securityContext: template.kafkaContainer.securityContext
      volumeMounts: template.kafkaContainer.volumeMounts
- target: {group: kafka.strimzi.io, version: v1beta2, kind: Kafka}
  at: spec.kafka
  pod: *pod
  containers:
    kafka: {<<: *kafka, resources: resources}
- target: {group: kafka.strimzi.io, version: v1beta2, kind: Kafka}
  at: spec.zookeeper
  pod: *pod
  containers:
    zookeeper:
      image: image
      resources: resources
      env: template.zookeeperContainer.env
      securityContext: template.zookeeperContainer.securityContext
      volumeMounts: template.zookeeperContainer.volumeMounts
- target: {group: kafka.strimzi.io, kind: Kafka}
  at: spec.entityOperator
  pod: *pod
  containers:
    topic-operator:
      image: topicOperator?.image
      resources: topicOperator?.resources
      env: template.topicOperatorContainer.env
      securityContext: template.topicOperatorContainer.securityContext
      volumeMounts: template.topicOperatorContainer.volumeMounts
    user-operator:
      image: userOperator?.image
      resources: userOperator?.resources
      env: template.userOperatorContainer.env
      securityContext: template.userOperatorContainer.securityContext
      volumeMounts: template.userOperatorContainer.volumeMounts
- target: {group: kafka.strimzi.io, kind: Kafka}
  at: spec.cruiseControl
  pod: *pod
  containers:
    cruise-control:
      image: image
      resources: resources
      env: template.cruiseControlContainer.env
      securityContext: template.cruiseControlContainer.securityContext
      volumeMounts: template.cruiseControlContainer.volumeMounts
- target: {group: kafka.strimzi.io, kind: Kafka}
  at: spec.kafkaExporter
  pod: *pod
  containers:
    kafka-exporter:
      image: image
      resources: resources
      env: template.container.env
      securityContext: template.container.securityContext
      volumeMounts: template.container.volumeMounts
# A pool's pod or kafkaContainer replaces the Kafka's as a whole. So it is patched where it is stated, and never added.
- target: {group: kafka.strimzi.io, kind: KafkaNodePool}
  at: spec.template
  pod:
    metadata.labels: pod?.metadata.labels
    metadata.annotations: pod?.metadata.annotations
    spec.affinity: pod?.affinity
    spec.dnsConfig: pod?.dnsConfig
    spec.dnsPolicy: pod?.dnsPolicy
    spec.enableServiceLinks: pod?.enableServiceLinks
    spec.hostAliases: pod?.hostAliases
    spec.imagePullSecrets: pod?.imagePullSecrets
    spec.priorityClassName: pod?.priorityClassName
    spec.schedulerName: pod?.schedulerName
    spec.securityContext: pod?.securityContext
    spec.terminationGracePeriodSeconds: pod?.terminationGracePeriodSeconds
    spec.tolerations: pod?.tolerations
    spec.topologySpreadConstraints: pod?.topologySpreadConstraints
    spec.volumes: pod?.volumes
  containers:
    kafka:
      env: kafkaContainer?.env
      securityContext: kafkaContainer?.securityContext
      volumeMounts: kafkaContainer?.volumeMounts
- target: {group: kafka.strimzi.io, kind: KafkaConnect}
  pod: *pod
  containers:
    connect: &connect
      image: image
      resources: resources
      env: template.connectContainer.env
      securityContext: template.connectContainer.securityContext
      volumeMounts: template.connectContainer.volumeMounts
- target: {group: kafka.strimzi.io, kind: KafkaMirrorMaker2}
  pod: *pod
  containers:
    mirrormaker2: *connect
- target: {group: kafka.strimzi.io, kind: KafkaBridge}
  pod: *pod
  containers:
    bridge:
      image: image
      resources: resources
      env: template.bridgeContainer.env
      securityContext: template.bridgeContainer.securityContext
      volumeMounts: template.bridgeContainer.volumeMounts
