# shellcheck shell=bash
# One network namespace for the control plane and one for each node. No link joins them to the host's, so no
# packet can leave the sandbox. settings.sh has the addresses.

# An IPv6 address is otherwise unusable for a second, while the kernel looks for a duplicate.
add_namespace() {
  ip netns add "$1"
  [[ $FAMILY == ipv4 ]] || ip netns exec "$1" sysctl -qw net.ipv6.conf.{all,default}.accept_dad=0
}

shared_network() {
  add_namespace "$NAME"
  ip -n "$NAME" link set lo up
  ip -n "$NAME" link add lan type bridge
  ip -n "$NAME" addr add "$GATEWAY/$LAN_BITS" dev lan
  ip -n "$NAME" link set lan up
}

node_network() {
  local node=$1 i=${1#node} namespace=$NAME-$1 peer
  add_namespace "$namespace"
  ip -n "$NAME" link add "$node" type veth peer name eth0 netns "$namespace"
  ip -n "$NAME" link set "$node" master lan up
  ip -n "$NAME" route add "${POD_RANGE/N/$i}" via "${LAN}1$i"
  ip -n "$namespace" link set lo up
  ip -n "$namespace" addr add "${LAN}1$i/$LAN_BITS" dev eth0
  ip -n "$namespace" link set eth0 up
  ip -n "$namespace" route add default via "$GATEWAY"
  ip netns exec "$namespace" sysctl -qw "net.$FAMILY.conf.all.forwarding=1"
  # As on most real networks, a dead pod's address is silent.
  ip netns exec "$namespace" "$IPTABLES" -A OUTPUT "${UNREACHABLE[@]}" -j DROP
  for peer in "${NODES[@]}"; do
    [[ $peer == "$node" ]] || ip -n "$namespace" route add "${POD_RANGE/N/${peer#node}}" via "${LAN}1${peer#node}"
  done
}

# Lets `exec` reach Services, whichever node is down, and resolve their names.
client_network() {
  ip -n "$NAME" route add "$SERVICES" dev lan
  daemon_inside proxy kube-proxy --kubeconfig "$STATE/kubeconfig-inside" --hostname-override "$HARNESS_NODE" \
    --conntrack-max-per-core 0 --oom-score-adj 0
  printf 'nameserver %s\nsearch %s\noptions ndots:3\n' "$GATEWAY" "svc.$DOMAIN $DOMAIN" >"$STATE/resolv.conf"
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
