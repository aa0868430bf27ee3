# The service account ocp-watchdog-read-only: for diagnose, status and --dry-run.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - account.yaml
