# Each pod serves Prometheus metrics on the port named metrics.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: exporter
spec:
  exporter:
    enabled: true
    resources:
      requests: {cpu: 10m, memory: 32Mi}
