# Restarts begin only on weekday nights, after a canary has stayed ready for five minutes.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: rollout
spec:
  rollout:
    strategy: Surge
    canarySeconds: 300
    progressDeadlineSeconds: 3600
    windows:
      - {days: [Mon, Tue, Wed, Thu], start: "22:00", end: "04:00", timeZone: Europe/Berlin}
