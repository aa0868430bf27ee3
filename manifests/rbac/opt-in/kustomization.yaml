# Wider rights for the service account ocp-watchdog. Keep only those that you need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../acting
  - roles.yaml
