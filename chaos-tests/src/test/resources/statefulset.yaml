# The benchmark's baseline: Valkey Cluster with no operator, and with the settings that Baton would give it.
apiVersion: v1
kind: Service
metadata: {name: plain}
spec:
  selector: {app: plain}
  ports: [{port: 6379}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: plain}
spec:
  replicas: 6
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: plain}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  template:
    metadata: {labels: {app: plain}}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: server
          image: valkey/valkey:9.1.0
          command: [valkey-server, --dir, /data, --protected-mode, "no", --cluster-enabled, "yes",
                    --cluster-node-timeout, "5000", --cluster-require-full-coverage, "no", --repl-diskless-sync-delay, "0"]
          readinessProbe: {exec: {command: [valkey-cli, ping]}, periodSeconds: 1}
          volumeMounts: [{name: data, mountPath: /data}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
