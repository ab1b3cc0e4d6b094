container:
- {env: [{name: PROXY, value: "http://proxy:3128"}]}
- {env: [{name: PORT, value: 8080}]}
- {env: [{name: KEY, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}
- {env: [{name: KEY, valueFrom: {secretKeyRef: {name: keys}}}]}
- {env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodename}}}]}
- {envFrom: [{secretRef: {name: keys}}]}
- {envFrom: [{prefix: A_}]}
- {imagePullPolicy: Always}
- {imagePullPolicy: always}
- {image: null}
- {resources: {limits: {memory: 1Gi, cpu: 0.5}}}
- {resources: {limits: {memory: 32Mi}}}
- {resources: {limits: {memory: 512MB}}}
- {resources: {limits: {gpu: 1}}}
- {resources: {requests: {example.test/gpu: 1}}}
- {ports: [{name: http, containerPort: 8443}]}
- {ports: [{name: prometheus-metrics, containerPort: 9091}]}
- {volumeMounts: [{name: trust, mountPath: /etc/trust}]}
- {livenessProbe: {periodSeconds: 30}}
- {livenessProbe: null, readinesProbe: null}
- {readinessProbe: {httpGet: {path: /ready}}}
- {readinessProbe: {exec: {command: [ready]}}}
- {securityContext: {allowPrivilegeEscalation: false}}
- {securityContext: {privileged: true}}
- {securityContext: {seccompProfile: {type: Localhost}}}
- {securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}}
- {securityContext: {fsGroup: 1}}
pod:
- {metadata: {labels: {app: other}}}
- {metadata: {labels: {team: platform}, annotations: {Example.test/A: any text}}}
- {metadata: {labels: {owner: a@example.test}}}
- {spec: {tolerations: [{key: infra, operator: Exists}]}}
- {spec: {tolerations: [{key: infra, operator: Exists, value: a}]}}
- {spec: {tolerations: [{effect: NoSchedule}]}}
- {spec: {tolerations: [{$patch: append}, {key: heat, operator: Gt, value: "1"}]}}
- {spec: {hostAliases: [{ip: 999.999.1.1, hostnames: [shed]}]}}
- {spec: {nodeSelector: {infra: ""}}}
- {spec: {restartPolicy: Never}}
- {spec: {dnsPolicy: None}}
- {spec: {hostNetwork: true}}
- {spec: {activeDeadlineSeconds: 60}}
- {spec: {volumes: [{name: trust, configMap: {name: trust}}]}}
- {spec: {volumes: [{name: trust, secret: {name: trust}}]}}
- {spec: {volumes: [{name: trust, secret: {secretName: trust, defaultMode: 644}}]}}
- {spec: {volumes: [{name: cache, $patch: delete}]}}
- {spec: {initContainers: [{name: app, image: wait}]}}
- {spec: {containers: [{name: helper, image: helper}]}}
- {spec: {topologySpreadConstraints: [{topologyKey: rack, whenUnsatisfiable: ScheduleAnyway}]}}
- {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}]}}
- {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1, minDomains: 2}]}}
- {spec: {topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule, maxSkew: 1, minDomains: 0}]}}
Deployment:
- {spec: {strategy: {type: Recreate}}}
- {spec: {strategy: {rollingUpdate: {maxSurge: 0}}}}
- {spec: {selector: {matchLabels: {tier: front}}}}
- {spec: {progressDeadlineSeconds: 3}}
StatefulSet: [{spec: {updateStrategy: {type: OnDelete}}}, {spec: {volumeClaimTemplates: null}}]
DaemonSet: [{spec: {updateStrategy: {type: OnDelete}}}, {spec: {replicas: 2}}]
CronJob: [{spec: {schedule: "@daily"}}, {spec: {schedule: 0 0 3 * * *}}, {spec: {suspend: true}}]
Service:
- {spec: {type: ClusterIP}}
- {spec: {type: NodePort}}
- {spec: {type: ExternalName}}
- {spec: {type: ExternalName, externalName: kiln.example}}
- {spec: {clusterIP: None}}
- {spec: {ports: [{port: 9090}]}}
- {spec: {ports: [{name: http, port: 8080}]}}
- {spec: {ports: [{name: extra, port: 81, nodePort: 30081}]}}
- {spec: {externalTrafficPolicy: Local}}
ValidatingWebhookConfiguration:
- {webhooks: [{name: "*", failurePolicy: Ignore}]}
- {webhooks: [{name: chek.pottery.example, failurePolicy: Ignore}]}
- {webhooks: [{name: "*", timeoutSeconds: 60}]}
- {webhooks: [{name: "*", clientConfig: {url: "https://hook.example/check"}}]}
- {webhooks: [{name: "*", clientConfig: {url: "http://hook.example/check"}}]}
- {webhooks: [{name: "*", clientConfig: {caBundle: not base64}}]}
PodDisruptionBudget: [{spec: {maxUnavailable: 25%}}, {spec: {maxUnavailable: "1"}}, {spec: {minAvailable: 1, maxUnavailable: 1}}]
Kiln:
- {spec: {door: {bolt: true}}}
- {spec: {door: {latch: null, bolt: true}}}
- {spec: {glazes: [tin]}}
- {spec: {probe: {kind: null, at: 192.0.2.1}}}
- {spec: {shelves: [{level: 3, pots: -1}]}}
- {spec: {cool: 1000}}
- {spec: {lid: null, since: yesterday}}
Ingress:
- {spec: {rules: [{$patch: replace}, {host: 192.0.2.1}]}}
- {spec: {rules: [{$patch: replace}, {host: "https://kiln.example"}]}}
- {spec: {rules: [{$patch: replace}, {http: {paths: [{path: /a/.., pathType: Exact, backend: {service: {name: a, port: {number: 1}}}}]}}]}}
- {spec: {defaultBackend: {service: {name: kiln, port: {name: http, number: 80}}}}}
- {spec: {rules: null}}
NetworkPolicy:
- {spec: {egress: [{$patch: replace}, {to: [{ipBlock: {cidr: 192.0.2.1}}]}]}}
- {spec: {egress: [{$patch: replace}, {to: [{ipBlock: {cidr: 192.0.2.0/24, except: [198.51.100.0/25]}}]}]}}
- {spec: {egress: [{$patch: replace}, {to: [{ipBlock: {cidr: 192.0.2.0/24}, podSelector: {}}]}]}}
HorizontalPodAutoscaler: [{spec: {minReplicas: 6}}, {spec: {minReplicas: 0}}, {spec: {maxReplicas: 20}}]
Role:
- {rules: [{$patch: append}, {nonResourceURLs: [/up], verbs: [get]}]}
- {rules: [{$patch: append}, {resources: [secrets], verbs: [get]}]}
ClusterRoleBinding: [{roleRef: {kind: Role}}, {subjects: [{$patch: replace}, {kind: ServiceAccount, name: a}]}]
PersistentVolumeClaim:
- {spec: {accessModes: [{$patch: append}, ReadWriteOncePod]}}
- {spec: {resources: {requests: {storage: 0}}}}
ConfigMap: [{data: {a/b: c}}, {data: {logo: a}}, {data: {a_b: c}}]
