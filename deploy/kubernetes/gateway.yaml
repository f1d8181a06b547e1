apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: &labels
    app.kubernetes.io/name: umpire
    app.kubernetes.io/component: gateway
spec:
  replicas: 2
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: umpire
          args: [serve, --roles=gateway, --shards=4, --replicas=3]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
          # The Service goes on sending requests for a moment after a pod is told to stop.
          lifecycle:
            preStop: {exec: {command: [sleep, "5"]}}
      volumes:
        - {name: data, emptyDir: {}}
---
# Point an Ingress that adds TLS at this, for /v1 only.
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector:
    app.kubernetes.io/name: umpire
    app.kubernetes.io/component: gateway
  ports:
    - {name: http, port: 7420, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: umpire
      app.kubernetes.io/component: gateway
