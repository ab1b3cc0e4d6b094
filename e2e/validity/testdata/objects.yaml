apiVersion: apps/v1
kind: Deployment
metadata: {name: kiln, labels: {app: kiln}}
spec:
  replicas: 2
  minReadySeconds: 5
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector: {matchLabels: {app: kiln}}
  template:
    metadata: {labels: {app: kiln, tier: back}, annotations: {example.test/note: any text}}
    spec:
      serviceAccountName: kiln
      securityContext: {runAsNonRoot: true, fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
      initContainers:
      - {name: setup, image: setup, command: [setup]}
      containers:
      - name: app
        image: kiln:v1
        imagePullPolicy: IfNotPresent
        args: [--v=2]
        ports: [{name: http, containerPort: 8080, protocol: TCP}, {name: metrics, containerPort: 9090}]
        env:
        - {name: MODE, value: slow}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: keys, key: first}}}
        envFrom: [{configMapRef: {name: settings}}]
        resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}
        livenessProbe: {httpGet: {path: /up, port: http, scheme: HTTP}, periodSeconds: 10, successThreshold: 1}
        readinessProbe: {tcpSocket: {port: 8080}}
        lifecycle: {preStop: {exec: {command: [rest]}}}
        securityContext: {allowPrivilegeEscalation: false, runAsUser: 1000, capabilities: {drop: [ALL]}}
        volumeMounts: [{name: settings, mountPath: /etc/kiln, subPath: a, readOnly: true}, {name: cache, mountPath: /cache}]
      volumes:
      - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: a, path: a}]}}
      - {name: cache, emptyDir: {sizeLimit: 1Gi}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kiln, labels: {app: kiln}}
spec:
  serviceName: kiln
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchExpressions: [{key: app, operator: In, values: [kiln]}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: kiln}}
    spec:
      containers: [{name: app, image: kiln, volumeMounts: [{name: data, mountPath: /data}]}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [fast]}]}]
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: kiln}}}}
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kiln, labels: {app: kiln}}
spec:
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1}}
  selector: {matchLabels: {app: kiln}}
  template:
    metadata: {labels: {app: kiln}}
    spec:
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}, {key: infra, value: "yes", effect: NoExecute, tolerationSeconds: 30}]
      containers:
      - name: app
        image: kiln
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {privileged: true}
        volumeMounts: [{name: host, mountPath: /host, mountPropagation: HostToContainer}]
      volumes: [{name: host, hostPath: {path: /, type: Directory}}, {name: keys, secret: {secretName: keys}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: kiln, labels: {app: kiln}}
spec:
  schedule: 0 3 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: OnFailure
          containers: [{name: app, image: kiln}]
---
apiVersion: v1
kind: Pod
metadata: {name: kiln, labels: {app: kiln}}
spec:
  hostAliases: [{ip: 192.0.2.1, hostnames: [shed]}]
  serviceAccountName: kiln
  imagePullSecrets: [{name: pull}]
  initContainers: [{name: relay, image: relay, restartPolicy: Always, startupProbe: {grpc: {port: 9000}}}]
  containers: [{name: app, image: kiln, volumeMounts: [{name: token, mountPath: /token}]}]
  volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
---
apiVersion: v1
kind: Service
metadata: {name: kiln, labels: {app: kiln}}
spec:
  selector: {app: kiln}
  sessionAffinity: None
  ports: [{name: http, port: 80, targetPort: http}, {name: dns, port: 53, protocol: UDP, targetPort: 5353}]
---
apiVersion: v1
kind: Service
metadata: {name: kiln, labels: {app: kiln}}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerSourceRanges: [192.0.2.0/24]
  ports: [{port: 443, nodePort: 30443}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: kiln, labels: {app: kiln}}
webhooks:
- name: check.pottery.example
  sideEffects: None
  failurePolicy: Fail
  timeoutSeconds: 10
  admissionReviewVersions: [v1]
  clientConfig: {service: {name: hook, namespace: shed, path: /check, port: 443}}
  namespaceSelector: {matchExpressions: [{key: checked, operator: Exists}]}
  rules: [{operations: [CREATE, UPDATE], apiGroups: [pottery.example], apiVersions: [v1], resources: [kilns], scope: Namespaced}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: kiln, labels: {app: kiln}}
spec: {minAvailable: 1, selector: {matchLabels: {app: kiln}}}
---
apiVersion: pottery.example/v1
kind: Kiln
metadata: {name: kiln, labels: {app: kiln}}
spec:
  fuel: Wood
  code: ash
  ratio: 2.5
  lid: tin
  since: "2020-01-02"
  every: 5m
  title: large
  heat: 900
  load: 20kg
  glazes: [ash, salt]
  notes: {a: b}
  extra: {any: [1]}
  door: {latch: true}
  probe: {kind: Name, at: roof}
  shelves: [{level: 1, pots: 3}, {level: 2}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: kiln, labels: {app: kiln}}
spec:
  ingressClassName: front
  tls: [{hosts: [kiln.example, "*.kiln.example"], secretName: keys}]
  rules:
  - host: kiln.example
    http:
      paths:
      - {path: /, pathType: Prefix, backend: {service: {name: kiln, port: {number: 80}}}}
      - {path: /up, pathType: ImplementationSpecific, backend: {service: {name: kiln, port: {name: http}}}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: kiln, labels: {app: kiln}}
spec:
  podSelector: {matchLabels: {app: kiln}}
  policyTypes: [Ingress, Egress]
  ingress: [{from: [{podSelector: {}, namespaceSelector: {matchLabels: {team: a}}}], ports: [{port: http}]}]
  egress: [{to: [{ipBlock: {cidr: 192.0.2.0/24, except: [192.0.2.128/25]}}], ports: [{protocol: UDP, port: 53, endPort: 60}]}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: kiln, labels: {app: kiln}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kiln}
  minReplicas: 2
  maxReplicas: 5
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}
  - {type: Pods, pods: {metric: {name: pots}, target: {type: AverageValue, averageValue: 10}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: kiln, labels: {app: kiln}}
rules: [{apiGroups: [""], resources: [pods], resourceNames: [kiln], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kiln, labels: {app: kiln}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: kiln, namespace: shed}, {apiGroup: rbac.authorization.k8s.io, kind: Group, name: potters}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: kiln, labels: {app: kiln}}
spec: {accessModes: [ReadWriteOnce], storageClassName: fast, volumeMode: Filesystem, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: kiln, labels: {app: kiln}}
data: {heat.conf: "900"}
binaryData: {logo: YQ==}
