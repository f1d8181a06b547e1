apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  labels: &labels
    app.kubernetes.io/name: umpire
    app.kubernetes.io/component: worker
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
          args: [serve, --roles=worker, --shards=4, --replicas=3]
          resources:
            requests: {cpu: 500m, memory: 256Mi}
      volumes:
        - {name: data, emptyDir: {}}
