# No two members of a shard on one node, and all pods spread evenly over the zones.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: placement
spec:
  scheduling:
    node:
      spread:
        shard: {mode: Required}
    zone:
      spread:
        pods: {mode: Preferred}
    tolerations:
      - {key: dedicated, value: valkey, effect: NoSchedule}
  podMetadata:
    labels: {team: shop}
