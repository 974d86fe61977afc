# A backup every night, of which the last seven are kept. The Secret has AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
apiVersion: valkey.baton.dev/v1alpha1
kind: ValkeyCluster
metadata:
  name: backup
spec:
  backup:
    s3: {bucket: backups, prefix: valkey, region: eu-west-1, secretName: s3}
    schedule: "0 3 * * *"
    keep: 7
