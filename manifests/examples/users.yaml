# A user with two passwords at once, for rotation. Replace both before you apply this.
apiVersion: v1
kind: Secret
metadata:
  name: users-passwords
stringData:
  old: replace-me
  new: replace-me-too
---
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: users
spec:
  users:
    - name: shop
      passwordSecret: {name: users-passwords, keys: [old, new]}
      commands:
        allow: ["@read", "@write", "@connection", "cluster|slots", "cluster|shards", "cluster|nodes"]
        deny: [flushall, flushdb]
      keys:
        readWrite: ["shop:*"]
        readOnly: ["catalogue:*"]
