apiVersion: apps/v1
kind: Deployment
metadata:
  name: patchset-controller
spec:
  replicas: 1
  # Only the leader becomes ready, so a rolling update would wait for ever.
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: patchset-controller}
  template:
    metadata:
      labels: {app: patchset-controller}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: patchset-controller
      terminationGracePeriodSeconds: 10
      # The user is the image's, or the one that OpenShift assigns.
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: manager
        image: patchset
        args:
        - --enable-leader-election
        - --storage-path=/data
        # Without the cluster's domain, which each Pod's resolver adds.
        - --storage-adv-addr=patchset-controller.$(RUNTIME_NAMESPACE).svc
        - --events-addr=http://notification-controller.$(RUNTIME_NAMESPACE).svc/
        env:
        - name: RUNTIME_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        # Renders and their child processes are held to this.
        - name: GOMEMLIMIT
          valueFrom:
            resourceFieldRef: {resource: limits.memory}
        ports:
        - {name: http, containerPort: 9090}
        - {name: http-prom, containerPort: 8080}
        - {name: healthz, containerPort: 9440}
        livenessProbe:
          httpGet: {path: /healthz, port: healthz}
        readinessProbe:
          httpGet: {path: /, port: http}
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 1Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - {name: data, emptyDir: {}}
      - {name: tmp, emptyDir: {}}
