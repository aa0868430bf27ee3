apiVersion: batch/v1
kind: Job
metadata: {name: ocp-watchdog}
spec:
  backoffLimit: 6
  # A time-out or a blocker is an answer, not a crash. Exit 2 may be one, for a container's first process.
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [5, 6, 10]}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ocp-watchdog}
    spec:
      restartPolicy: Never
      # It has no business with the hub's own API.
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: watchdog
          image: ocp-watchdog
          args: [run, --kubeconfig=/target/kubeconfig, --dir=/work, --until=install-complete, --timeout=4h, --output=json]
          resources: {requests: {cpu: 10m, memory: 64Mi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: target, mountPath: /target, readOnly: true}
            - {name: work, mountPath: /work}
      volumes:
        # Optional, so that the Job may start before the installer has written the Secret.
        - {name: target, secret: {secretName: target-kubeconfig, optional: true}}
        - {name: work, emptyDir: {}}
