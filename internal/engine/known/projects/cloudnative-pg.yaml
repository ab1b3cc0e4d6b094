name: CloudNativePG
version: v1.30.0
groups:
  postgresql.cnpg.io:
    namespaced: [Backup, Cluster, Database, DatabaseRole, FailoverQuorum, ImageCatalog, Pooler, Publication, ScheduledBackup,
      Subscription]
    clusterScoped: [ClusterImageCatalog]
    protected: [Cluster, Database]
listRules:
- target: &Cluster {group: postgresql.cnpg.io, kind: Cluster}
  path: spec.externalClusters
  keys: [name]
- {target: *Cluster, path: spec.managed.roles, keys: [name]}
- {target: *Cluster, path: spec.plugins, keys: [name]}
- {target: *Cluster, path: spec.tablespaces, keys: [name]}
- {target: *Cluster, path: spec.postgresql.extensions, keys: [name]}
- {target: *Cluster, path: spec.postgresql.shared_preload_libraries, strategy: merge}
- {target: *Cluster, path: spec.certificates.serverAltDNSNames, strategy: merge}
- target: &Database {group: postgresql.cnpg.io, kind: Database}
  path: spec.extensions
  keys: [name]
- {target: *Database, path: spec.schemas, keys: [name]}
- {target: *Database, path: spec.fdws, keys: [name]}
- {target: *Database, path: spec.servers, keys: [name]}
- target: {group: postgresql.cnpg.io, kind: ImageCatalog|ClusterImageCatalog}
  path: spec.images
  keys: [major]
workloads:
- target: {group: postgresql.cnpg.io, kind: Cluster}
  pod:
    metadata.labels: inheritedMetadata.labels
    metadata.annotations: inheritedMetadata.annotations
    spec.nodeSelector: affinity.nodeSelector
    spec.tolerations: affinity.tolerations
    spec.affinity.nodeAffinity: affinity.nodeAffinity
    spec.affinity.podAffinity: affinity.additionalPodAffinity
    spec.affinity.podAntiAffinity: affinity.additionalPodAntiAffinity
    spec.securityContext: podSecurityContext
    spec.imagePullSecrets: imagePullSecrets
    spec.priorityClassName: priorityClassName
    spec.schedulerName: schedulerName
    spec.serviceAccountName: serviceAccountName
    spec.topologySpreadConstraints: topologySpreadConstraints
  containers:
    postgres:
      image: imageName
      imagePullPolicy: imagePullPolicy
      env: env
      envFrom: envFrom
      resources: resources
      securityContext: securityContext
# These name an image, but make no Pod.
- target: {group: postgresql.cnpg.io, kind: ImageCatalog|ClusterImageCatalog}
