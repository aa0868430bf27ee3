# The namespace, and the rights to look, bound to nobody.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - reader.yaml
