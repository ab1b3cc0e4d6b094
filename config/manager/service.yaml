apiVersion: v1
kind: Service
metadata:
  name: patchset-controller
spec:
  selector: {app: patchset-controller}
  ports:
  - {name: http, port: 80, targetPort: http}
