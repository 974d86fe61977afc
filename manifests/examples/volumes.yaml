# Volumes that outlive the cluster, with an append-only file that is synced every second.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: volumes
spec:
  persistence:
    size: 1Gi
    reclaimPolicy: Retain
  config:
    appendonly: yes
    save: ["3600 1", "300 100"]
