# Pod N owns shard N, so `replicas` must equal --shards.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: ledger
  labels: &labels
    app.kubernetes.io/name: umpire
    app.kubernetes.io/component: ledger
spec:
  replicas: 4
  serviceName: ledger
  podManagementPolicy: Parallel
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
    spec:
      containers:
        - name: umpire
          args: [serve, --roles=ledger, --own=$(SHARD), --shards=4, --replicas=3]
          env:
            - name: SHARD
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['apps.kubernetes.io/pod-index']
          resources:
            requests: {cpu: "1", memory: 2Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ledger
spec:
  clusterIP: None
  # A stopped shard's metrics are the ones that matter most.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: umpire
    app.kubernetes.io/component: ledger
  ports:
    - {name: http, port: 7420, targetPort: http}
