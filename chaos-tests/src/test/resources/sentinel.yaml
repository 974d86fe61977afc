# The benchmark's baseline for mode Replication: a primary, a replica and three Sentinels, which the benchmark introduces.
apiVersion: v1
kind: Service
metadata: {name: sentinel}
spec:
  selector: {app: sentinel}
  ports: [{port: 26379}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: plain}
spec:
  replicas: 2
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: plain}}
  template:
    metadata: {labels: {app: plain}}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - name: server
          image: valkey/valkey:9.1.0
          command: [valkey-server, --dir, /data, --protected-mode, "no", --save, "", --repl-diskless-sync-delay, "0"]
          volumeMounts: [{name: data, mountPath: /data}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: sentinel}
spec:
  replicas: 3
  podManagementPolicy: Parallel
  selector: {matchLabels: {app: sentinel}}
  template:
    metadata: {labels: {app: sentinel}}
    spec:
      securityContext: {runAsNonRoot: true, runAsUser: 999, seccompProfile: {type: RuntimeDefault}}
      volumes: [{name: data, emptyDir: {}}]
      containers:
        - name: server
          image: valkey/valkey:9.1.0
          command: [sh, -c, "echo protected-mode no >/data/sentinel.conf && exec valkey-server /data/sentinel.conf --sentinel"]
          volumeMounts: [{name: data, mountPath: /data}]
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
