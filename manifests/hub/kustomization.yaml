# One Job on a hub cluster for one install. Give each install a namespace or a nameSuffix.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - job.yaml
images:
  - name: ocp-watchdog
    newName: registry.example.com/ocp-watchdog # build it from the Containerfile
    newTag: latest
