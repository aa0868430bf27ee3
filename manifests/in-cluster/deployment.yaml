apiVersion: apps/v1
kind: Deployment
metadata: {name: ocp-watchdog, namespace: ocp-watchdog}
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: ocp-watchdog}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ocp-watchdog}
    spec:
      serviceAccountName: ocp-watchdog
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: watchdog
          image: ocp-watchdog
          args: [run, --in-cluster, --dir=/work, --listen=:9753, --output=json]
          ports: [{name: metrics, containerPort: 9753}]
          livenessProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}}
          resources: {requests: {cpu: 10m, memory: 64Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts: [{name: work, mountPath: /work}]
      volumes: [{name: work, emptyDir: {}}]
