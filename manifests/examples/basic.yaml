# Three shards with one replica each. The password is in the Secret basic-valkey-app.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: basic
spec:
  shards: 3
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 256Mi}
