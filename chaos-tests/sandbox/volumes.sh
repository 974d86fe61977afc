# shellcheck shell=bash
# The default StorageClass: a volume is a directory that belongs to one node.

start_provisioner() {
  kubectl apply -f - >/dev/null <<YAML
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: sandbox.invalid/directory
volumeBindingMode: WaitForFirstConsumer
---
# It admits a claim that grows. Nothing here resizes one: a scenario does that.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: expandable}
provisioner: sandbox.invalid/directory
volumeBindingMode: WaitForFirstConsumer
allowVolumeExpansion: true
YAML
  daemon provisioner "$SELF" _provision
}

watch_scheduled_claims() {
  kubectl get pvc -A -w -o json | jq --unbuffered -r '
    .metadata.annotations["volume.kubernetes.io/selected-node"] as $node
    | select(.status.phase == "Pending" and .spec.volumeName == null and $node)
    | [.metadata.uid, .metadata.namespace, .metadata.name, .spec.resources.requests.storage, $node,
      .spec.storageClassName] | @tsv'
}

# create_volume UID NAMESPACE CLAIM SIZE NODE CLASS
create_volume() {
  mkdir "$STATE/volumes/$1" 2>/dev/null || return 0
  kubectl create -f - <<YAML
apiVersion: v1
kind: PersistentVolume
metadata: {name: pvc-$1}
spec:
  storageClassName: $6
  capacity: {storage: $4}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: $2, name: $3, uid: $1}
  local: {path: $STATE/volumes/$1}
  nodeAffinity:
    required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [$5]}]}]}
YAML
}

provision() {
  local claim
  # The API server ends every watch sooner or later.
  while sleep 1; do
    watch_scheduled_claims | while read -ra claim; do create_volume "${claim[@]}"; done || true
  done
}
