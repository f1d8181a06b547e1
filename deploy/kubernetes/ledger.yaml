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
          env:
            # With no storage class for ReadWriteMany, give an s3:// URL and the AWS_ variables, and drop the volume.
            - {name: UMPIRE_ARCHIVE, value: "file:///var/lib/umpire-archive"}
          volumeMounts:
            - {name: archive, mountPath: /var/lib/umpire-archive}
          resources:
            requests: {cpu: "1", memory: 2Gi}
      volumes:
        - name: archive
          persistentVolumeClaim: {claimName: archive}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
# Every ledger pod shares it. Without that, an erased player would stay in NATS.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: archive
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 200Gi}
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
    - {name: metrics, port: 7421, targetPort: metrics}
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
