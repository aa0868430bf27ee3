apiVersion: v1
kind: ServiceAccount
metadata: {name: ocp-watchdog-read-only, namespace: ocp-watchdog}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: ocp-watchdog-read-only}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: ocp-watchdog-reader}
subjects: [{kind: ServiceAccount, name: ocp-watchdog-read-only, namespace: ocp-watchdog}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ocp-watchdog-read-only, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ocp-watchdog-reader}
subjects: [{kind: ServiceAccount, name: ocp-watchdog-read-only, namespace: ocp-watchdog}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: ocp-watchdog-read-only, namespace: kube-node-lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ocp-watchdog-reader}
subjects: [{kind: ServiceAccount, name: ocp-watchdog-read-only, namespace: ocp-watchdog}]
