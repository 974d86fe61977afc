# shellcheck shell=bash
# A node: containerd, a kubelet and kube-proxy in namespaces of their own.

node_files() {
  local dir=$STATE/$1 i=${1#node} taints=
  [[ $1 != "$HARNESS_NODE" ]] || taints="{key: $HARNESS_KEY, effect: NoSchedule}"
  mkdir -p "$dir"/{run,lib,log,cni}
  cat >"$dir/containerd.toml" <<TOML
version = 2
[grpc]
address = "$dir/run/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni"}
TOML
  cat >"$dir/cni/pods.conflist" <<JSON
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "bridge", "bridge": "pods", "isDefaultGateway": true,
  "hairpinMode": true, "ipam": {"type": "host-local", "subnet": "${POD_RANGE/N/$i}"}}]}
JSON
  cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://$dir/run/containerd.sock
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
registerWithTaints: [$taints]
clusterDomain: $DOMAIN
clusterDNS: ["$GATEWAY"]
resolvConf: ""
cgroupDriver: cgroupfs
failSwapOn: false
oomScoreAdj: 0
maxPods: 200
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%", nodefs.inodesFree: "0%"}
featureGates: {KubeletInUserNamespace: true}
YAML
}

node_label() {
  local zones=(a b c)
  if [[ $1 == "$HARNESS_NODE" ]]; then
    echo "$HARNESS_KEY=true"
  else
    echo "topology.kubernetes.io/zone=zone-${zones[${1#node} - 1]}"
  fi
}

node_launch() {
  enter_cgroups "$1"
  [[ $1 != "$HARNESS_NODE" ]] || favour "$1"
  exec nsenter --net="/run/netns/$NAME-$1" \
    unshare --mount --uts --ipc --cgroup --pid --kill-child --mount-proc "$SELF" _node_init "$1"
}

node_mounts() {
  local dir=$STATE/$1 setting
  umount -R /sys
  mount -t sysfs sysfs /sys
  mount_cgroups
  mount -t tmpfs run /run
  mkdir -p "$dir/lib/dpkg"
  mount --bind "$dir/lib" /var/lib
  mount --bind "$dir/log" /var/log
  # The kubelet would write these machine-wide settings; it gets private stand-ins.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    echo "${setting#*=}" >"/run/${setting//\//-}"
    mount --bind "/run/${setting//\//-}" "/proc/sys/${setting%=*}"
  done
  mount --make-rshared /
}

# Runs as the node's process 1: when it dies, every process of the node dies with it.
node_init() {
  local node=$1 dir=$STATE/$1 archive
  hostname "$node"
  node_mounts "$node"
  containerd --config "$dir/containerd.toml" >>"$STATE/log/$node-containerd.log" 2>&1 &
  await 30 containerd node_ctr "$node" version
  for archive in "$IMAGES"/{pause,exporter,valkey-*}.tar; do load "$archive" "$node"; done
  kube-proxy --kubeconfig "$STATE/kubeconfig-inside" --cluster-cidr "$PODS" --conntrack-max-per-core 0 \
    --oom-score-adj 0 >>"$STATE/log/$node-proxy.log" 2>&1 &
  kubelet --config "$dir/kubelet.yaml" --kubeconfig "$STATE/kubeconfig-inside" --node-ip "${LAN}1${node#node}" \
    --node-labels "$(node_label "$node")" >>"$STATE/log/$node-kubelet.log" 2>&1 &
  wait
}

nodes_ready() {
  kubectl get serviceaccount default &&
    kubectl get nodes -o json | jq -e --arg own "$HARNESS_KEY" --argjson count "${#NODES[@]}" \
      '[.items[] | select(all(.spec.taints[]?; .key == $own))] | length == $count'
}
