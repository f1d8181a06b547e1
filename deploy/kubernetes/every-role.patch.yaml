# What the pods of all three roles share. kustomization.yaml lays it over each, whatever its kind and name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-role
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "7421"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: umpire
          image: umpire
          ports:
            - {name: http, containerPort: 7420}
            - {name: metrics, containerPort: 7421}
          env:
            - name: NATS_PASSWORD
              valueFrom: {secretKeyRef: {name: nats, key: NATS_PASSWORD}}
            - name: UMPIRE_NATS
              value: nats://umpire:$(NATS_PASSWORD)@nats-0.nats:4222,nats://nats-1.nats:4222,nats://nats-2.nats:4222
            - {name: UMPIRE_CONFIG, value: /etc/umpire/umpire.toml}
            - {name: UMPIRE_KEYS, value: /var/lib/umpire-keys/keys.json}
            - {name: UMPIRE_METRICS_LISTEN, value: "0.0.0.0:7421"}
          # Nothing answers until the streams are made, and an owner by name has filled its disk.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 1800
          # Not /readyz: a restart mends neither NATS nor a clock.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/umpire}
            - {name: config, mountPath: /etc/umpire, readOnly: true}
            # With no subPath, so that a rotation reaches running pods.
            - {name: keys, mountPath: /var/lib/umpire-keys, readOnly: true}
            # `ledger scan` sorts in temporary files.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
        - name: config
          configMap: {name: umpire}
        - name: keys
          secret: {secretName: umpire-keys, defaultMode: 288} # 0440
