# A cache. Changing io-threads restarts the servers; the other settings are applied live.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: config
spec:
  config:
    maxmemory: 200mb
    maxmemory-policy: allkeys-lfu
    lazyfree-lazy-eviction: yes
    client-output-buffer-limit: [pubsub 64mb 16mb 60]
    io-threads: 2
