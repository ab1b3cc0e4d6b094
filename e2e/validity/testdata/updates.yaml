# Objects of each kind that has immutable fields, and merge patches that people might make to them.
# NAME stands for a fresh name.
- object: {apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, immutable: true, data: {a: b}, binaryData: {c: YQ==}}
  changes: [{immutable: false}, {immutable: null}, {data: {d: e}}, {binaryData: null}, {metadata: {labels: {a: b}}}]
- object: {apiVersion: v1, kind: Secret, metadata: {name: NAME}, immutable: true, data: {a: Yg==}}
  changes: [{immutable: null}, {type: Opaque}, {type: example.test/key}, {data: null, stringData: {a: b}}, {stringData: {a: c}}, {data: {a: Yw==}}]
- object: {apiVersion: v1, kind: Node, metadata: {name: NAME}, spec: {providerID: "test://a", podCIDR: 192.0.2.0/24}}
  changes: [{spec: {providerID: null}}, {spec: {providerID: "test://b"}}, {spec: {podCIDR: 198.51.100.0/24}}, {spec: {unschedulable: true}}]
- object:
    apiVersion: v1
    kind: PersistentVolume
    metadata: {name: NAME}
    spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], csi: {driver: disk.example, volumeHandle: a}}
  changes:
  - {spec: {capacity: {storage: 2Gi}, persistentVolumeReclaimPolicy: Delete}}
  - {spec: {csi: {readOnly: false}}}
  - {spec: {csi: {fsType: xfs}}}
  - {spec: {csi: {controllerExpandSecretRef: {name: a, namespace: b}}}}
  - {spec: {csi: null, hostPath: {path: /a}}}
  - {spec: {volumeMode: Block}}
  - {spec: {volumeAttributesClassName: gold}}
  - {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: Exists}]}]}}}}
- object:
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: NAME}
    spec: {accessModes: [ReadWriteOnce], storageClassName: growing, resources: {requests: {storage: 2Gi}}}
  changes:
  - {spec: {resources: {requests: {storage: 1Gi}}}}
  - {spec: {resources: {requests: {storage: 2048Mi}}}}
  - {spec: {resources: {requests: {storage: 3Gi}}}}
  - {spec: {resources: {limits: {storage: 9Gi}}}}
  - {spec: {accessModes: [ReadWriteMany]}}
  - {spec: {storageClassName: null}}
  - {spec: {volumeName: disk}}
  - {spec: {volumeMode: Block}}
  - {spec: {selector: {matchLabels: {a: b}}}}
  - {spec: {dataSource: {kind: PersistentVolumeClaim, name: other}}}
- object:
    apiVersion: v1
    kind: Pod
    metadata: {name: NAME}
    spec:
      activeDeadlineSeconds: 60
      tolerations: [{key: a, operator: Exists}]
      containers: [{name: app, image: "kiln:1", ports: [{containerPort: 80}], resources: {limits: {cpu: 1}}}]
  changes:
  - {spec: {activeDeadlineSeconds: 30}}
  - {spec: {activeDeadlineSeconds: null}}
  - {spec: {tolerations: [{key: a, operator: Exists}, {key: b}]}}
  - {spec: {hostNetwork: true}}
  - {spec: {schedulingGates: [{name: wait}]}}
  - {spec: {nodeSelector: {a: b}}}
  - {spec: {serviceAccountName: other}}
  - {spec: {containers: [{name: app, image: kiln, ports: [{containerPort: 80}], resources: {limits: {cpu: 1000m}}}]}}
- object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: NAME}, spec: {hard: {pods: "9"}, scopes: [BestEffort, Terminating]}}
  changes: [{spec: {scopes: [Terminating, BestEffort]}}, {spec: {scopes: null}}, {spec: {hard: {pods: "5"}}}]
- object: {apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {selector: {app: kiln}, ports: [{port: 80}]}}
  changes:
  - {spec: {clusterIP: None}}
  - {spec: {clusterIPs: [None]}}
  - {spec: {type: NodePort}}
  - {spec: {type: LoadBalancer}}
  - {spec: {type: ExternalName, externalName: kiln.example}}
  - {spec: {ipFamilyPolicy: PreferDualStack}}
- object:
    apiVersion: v1
    kind: Service
    metadata: {name: NAME}
    spec: {type: LoadBalancer, clusterIP: 10.0.0.7, externalTrafficPolicy: Local, healthCheckNodePort: 30007, ports: [{port: 80}]}
  changes:
  - {spec: {clusterIP: 10.0.0.8}}
  - {spec: {clusterIP: null}}
  - {spec: {healthCheckNodePort: 30008}}
  - {spec: {healthCheckNodePort: null}}
  - {spec: {loadBalancerClass: example.test/edge}}
- object: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: NAME}, revision: 1, data: {a: b}}
  changes: [{revision: 2}, {data: {a: c}}]
- object:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: NAME}
    spec: &workload
      selector: {matchLabels: {app: kiln}}
      template: {metadata: {labels: {app: kiln, tier: back}}, spec: {containers: [{name: app, image: kiln}]}}
  changes: &selectors
  - {spec: {selector: {matchLabels: {tier: back}}}}
  - {spec: {selector: {matchExpressions: []}}}
  - {spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}}
  - {spec: {minReadySeconds: 5}}
- {object: {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: NAME}, spec: *workload}, changes: *selectors}
- {object: {apiVersion: apps/v1, kind: ReplicaSet, metadata: {name: NAME}, spec: *workload}, changes: *selectors}
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: NAME}
    spec:
      <<: *workload
      serviceName: kiln
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  changes:
  - {spec: {podManagementPolicy: Parallel}}
  - {spec: {replicas: 3, revisionHistoryLimit: 2}}
  - {spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1073741824}}}}]}}
  - {spec: {volumeClaimTemplates: [{metadata: {name: data, labels: {a: b}}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
  - {spec: {volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]}}
- object:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: NAME}
    spec:
      template:
        spec:
          restartPolicy: Never
          serviceAccountName: kiln
          containers:
          - name: app
            image: kiln:1
            env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
            ports: [{containerPort: 80}]
            resources: {requests: {cpu: 0.5}}
            livenessProbe: {httpGet: {port: 80}}
            startupProbe: {grpc: {port: 80}}
          volumes:
          - {name: a}
          - {name: b, configMap: {name: b}}
          - {name: c, secret: {secretName: c}}
          - {name: d, hostPath: {path: /d}}
          - {name: e, projected: {sources: [{serviceAccountToken: {path: token}}]}}
          - {name: f, downwardAPI: {items: [{path: f, fieldRef: {fieldPath: metadata.name}}]}}
  changes: &jobs
  - {spec: {suspend: true}}
  - {spec: {parallelism: 2}}
  - {spec: {completions: 2}}
  - {spec: {completionMode: Indexed, completions: 2, parallelism: 2}}
  - {spec: {backoffLimit: 1, ttlSecondsAfterFinished: 60}}
  - {spec: {managedBy: example.test/queue}}
  - {spec: {podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}
  - {spec: {template: {spec: {nodeSelector: {a: b}}}}}
  - {spec: {template: {spec: {hostPID: false, tolerations: []}}}}
  - {spec: {template: {spec: {automountServiceAccountToken: false}}}}
  - {spec: {template: {spec: {securityContext: {runAsUser: 0}}}}}
  - {spec: {template: {spec: {serviceAccountName: null}}}}
  - {spec: {template: {metadata: {annotations: {a: b}}}}}
- object:
    apiVersion: batch/v1
    kind: Job
    metadata: {name: NAME}
    spec:
      suspend: true
      completionMode: Indexed
      completions: 3
      parallelism: 3
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: kiln}]}}
  changes: *jobs
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: pots.NAME.example}
    spec:
      group: NAME.example
      scope: Namespaced
      names: {kind: Pot, plural: pots, singular: pot, listKind: Pots}
      versions: [{name: v1, served: true, storage: true, schema: &schema {openAPIV3Schema: {type: object}}}]
  changes:
  - {spec: {scope: Cluster}}
  - {spec: {names: {kind: Pan}}}
  - {spec: {names: {shortNames: [p]}}}
  - {spec: {versions: [{name: v2, served: true, storage: true, schema: *schema}]}}
  - {spec: {versions: [{name: v1, served: false, storage: false, schema: *schema}, {name: v2, served: true, storage: true, schema: *schema}]}}
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: NAME}, addressType: IPv4, endpoints: []}
  changes: [{addressType: IPv6}, {ports: [{port: 80}]}]
- object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 192.0.2.1}, spec: {parentRef: {resource: services, name: a}}}
  changes: [{spec: {parentRef: {name: b}}}, {spec: {parentRef: {group: ""}}}]
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: NAME}, spec: {controller: example.test/a}}
  changes: [{spec: {controller: example.test/b}}, {spec: {parameters: {kind: ConfigMap, name: a}}}]
- object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: NAME}, spec: {cidrs: [192.0.2.0/24]}}
  changes: [{spec: {cidrs: [198.51.100.0/24]}}, {spec: {cidrs: [192.0.2.0/24, "2001:db8::/120"]}}]
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: NAME}, handler: runc}
  changes: [{handler: kata}, {scheduling: {nodeSelector: {a: b}}}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: NAME}, roleRef: {kind: ClusterRole, name: view}}
  changes: &bindings [{roleRef: {name: edit}}, {roleRef: {kind: Role}}, {subjects: [{kind: User, name: ann}]}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NAME}, roleRef: {kind: ClusterRole, name: view}}
  changes: *bindings
- object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceClaim
    metadata: {name: NAME}
    spec: &claim {devices: {requests: [{name: a, exactly: {deviceClassName: gpu}}, {name: b, firstAvailable: [{name: c, deviceClassName: gpu}]}]}}
  changes: [{spec: {devices: {requests: [{name: a, exactly: {deviceClassName: gpu, count: 2}}]}}}]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: NAME}, spec: {spec: *claim}}
  changes: [{spec: {metadata: {labels: {a: b}}}}, {metadata: {labels: {a: b}}}]
- object:
    apiVersion: resource.k8s.io/v1
    kind: ResourceSlice
    metadata: {name: NAME}
    spec: {driver: gpu.example, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}}
  changes: [{spec: {driver: other.example}}, {spec: {nodeName: b}}, {spec: {pool: {generation: 2}}}]
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: NAME}, value: 10}
  changes: [{value: 20}, {preemptionPolicy: Never}, {description: urgent}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: NAME}, spec: {podInfoOnMount: true}}
  changes: [{spec: {attachRequired: false}}, {spec: {volumeLifecycleModes: [Ephemeral]}}, {spec: {fsGroupPolicy: File}}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: NAME}, storageClassName: a, capacity: 1Gi}
  changes: [{storageClassName: b}, {nodeTopology: {}}, {capacity: 2Gi}]
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: NAME}, provisioner: disk.example, parameters: {a: b}}
  changes: [{parameters: {a: c}}, {reclaimPolicy: Retain}, {volumeBindingMode: WaitForFirstConsumer}, {allowVolumeExpansion: true}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: NAME}, spec: {attacher: disk.example, nodeName: a, source: {persistentVolumeName: a}}}
  changes: [{spec: {nodeName: b}}, {metadata: {labels: {a: b}}}]
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, metadata: {name: NAME}, driverName: disk.example, parameters: {a: b}}
  changes: [{parameters: {a: c}}, {driverName: other.example}]
- object: {apiVersion: pottery.example/v1, kind: Kiln, metadata: {name: NAME}, spec: {every: 5m, shelves: [{level: 1, pots: 3}, {level: 2, pots: 1}]}}
  changes: [{spec: {fuel: Wood}}, {spec: {shelves: [{level: 2, pots: 2}, {level: 1, pots: 3}]}}, {spec: {shelves: [{level: 1, pots: 2}]}}]
