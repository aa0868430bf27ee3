# A daemon inside the cluster, for after the install.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../rbac/acting
  - deployment.yaml
images:
  - name: ocp-watchdog
    newName: registry.example.com/ocp-watchdog # build it from the Containerfile
    newTag: latest
