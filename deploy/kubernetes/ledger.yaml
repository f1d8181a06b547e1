# The pods share the shards among themselves, so any number of two or more will do.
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
      # An owner and its follower on one node would be lost together.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: umpire
          args: [serve, --roles=ledger, --own=auto, --shards=4, --replicas=3]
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
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ledger
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: umpire
      app.kubernetes.io/component: ledger
