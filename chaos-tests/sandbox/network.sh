# shellcheck shell=bash
# One network namespace for the control plane and one for each node. No link joins them to the host's, so no
# packet can leave the sandbox. Node N is 10.77.0.1N, its pods are 10.78.N.0/24, and Services are 10.79.0.0/16.

shared_network() {
  ip netns add "$NAME"
  ip -n "$NAME" link set lo up
  ip -n "$NAME" link add lan type bridge
  ip -n "$NAME" addr add "$GATEWAY/24" dev lan
  ip -n "$NAME" link set lan up
}

node_network() {
  local node=$1 i=${1#node} namespace=$NAME-$1 peer
  ip netns add "$namespace"
  ip -n "$NAME" link add "$node" type veth peer name eth0 netns "$namespace"
  ip -n "$NAME" link set "$node" master lan up
  ip -n "$NAME" route add "10.78.$i.0/24" via "10.77.0.1$i"
  ip -n "$namespace" link set lo up
  ip -n "$namespace" addr add "10.77.0.1$i/24" dev eth0
  ip -n "$namespace" link set eth0 up
  ip -n "$namespace" route add default via "$GATEWAY"
  ip netns exec "$namespace" sysctl -qw net.ipv4.ip_forward=1
  # As on most real networks, a dead pod's address is silent.
  ip netns exec "$namespace" iptables -A OUTPUT -p icmp --icmp-type host-unreachable -j DROP
  for peer in "${NODES[@]}"; do
    [[ $peer == "$node" ]] || ip -n "$namespace" route add "10.78.${peer#node}.0/24" via "10.77.0.1${peer#node}"
  done
}

# Lets `exec` reach Services, whichever node is down, and resolve their names.
client_network() {
  ip -n "$NAME" route add 10.79.0.0/16 dev lan
  daemon_inside proxy kube-proxy --kubeconfig "$STATE/kubeconfig-inside" --hostname-override "$HARNESS_NODE" \
    --conntrack-max-per-core 0 --oom-score-adj 0
  printf 'nameserver %s\nsearch svc.cluster.local cluster.local\noptions ndots:3\n' "$GATEWAY" >"$STATE/resolv.conf"
}

exec_inside() {
  # shellcheck disable=SC2016 # The inner shell expands them.
  exec nsenter --net="/run/netns/$NAME" unshare --mount \
    sh -ec 'mount --bind "$0" /etc/resolv.conf; exec "$@"' "$STATE/resolv.conf" "$@"
}

remove_networks() {
  local namespace
  for namespace in "${NODES[@]/#/$NAME-}" "$NAME"; do
    [[ ! -e /run/netns/$namespace ]] || ip netns del "$namespace"
  done
}
