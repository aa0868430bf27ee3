# The usual choice: the rights that a watchdog needs to act.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac/acting
