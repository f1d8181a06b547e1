# kubectl apply -k deploy, on Kubernetes 1.28 or later, once the two Secrets in docs/operations.md exist.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: umpire
resources:
  - kubernetes/nats.yaml
  - kubernetes/gateway.yaml
  - kubernetes/worker.yaml
  - kubernetes/ledger.yaml
patches:
  - path: kubernetes/every-role.patch.yaml
    target: {labelSelector: app.kubernetes.io/name=umpire, kind: Deployment|StatefulSet}
configMapGenerator:
  - name: umpire
    files: [umpire.toml]
  - name: nats
    files: [nats/production.conf]
images:
  # Set newName to where you pushed the image.
  - {name: umpire, newTag: 2.0.0}
