# The service account ocp-watchdog: it approves kubelet CSRs and evicts routers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - account.yaml
  - actor.yaml
