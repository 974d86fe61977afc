# shellcheck shell=bash
# What a scenario can do to nodes and servers.

check_node() { [[ " ${NODES[*]} " == *" ${1:-} "* ]] || die "name a node: ${NODES[*]}"; }

power_on() {
  check_node "$@"
  is_alive "$1" || daemon "$1" "$SELF" _node_launch "$1"
}

power_off() {
  check_node "$@"
  stop "$1"
  ip -n "$NAME-$1" link del pods 2>/dev/null || true
}

partition() {
  check_node "$@"
  ip -n "$NAME" link set "$1" nomaster
}

mend() {
  check_node "$@"
  ip -n "$NAME" link set "$1" master lan
}

# find_container NAMESPACE POD: sets the caller's $node and $container.
find_container() {
  local found
  found=$(kubectl -n "$1" get pod "$2" -o json | jq -r '.spec.nodeName + " " +
    ([.status.containerStatuses[]? | select(.name == "server" or .name == "operator").containerID][0] // "")')
  read -r node container <<<"${found/containerd:\/\//}"
  [[ -n $container ]] || die "pod $2 has no running container named server or operator"
}

# The server is process 1 of its container, which ignores KILL and STOP from within, so they come from the node.
signal() {
  local node container
  [[ ${3:-} =~ ^(KILL|STOP|CONT)$ ]] || die "usage: sandbox signal NAMESPACE POD KILL|STOP|CONT"
  find_container "$1" "$2"
  node_ctr "$node" tasks kill --all --signal "SIG$3" "$container"
}

# The container is looked up once: soon after the deletion the kubelet may end it, and the name is then its successor's.
destroy() {
  local node container tasks
  [[ $# == 2 ]] || die "usage: sandbox destroy NAMESPACE POD"
  find_container "$1" "$2"
  node_ctr "$node" tasks kill --all --signal SIGSTOP "$container"
  kubectl -n "$1" delete pod "$2" --grace-period=1 --wait=false >/dev/null
  if ! node_ctr "$node" tasks kill --all --signal SIGKILL "$container"; then
    tasks=$(node_ctr "$node" tasks list)
    ! grep -q "^$container .*RUNNING" <<<"$tasks" || die "the server of pod $2 still runs"
  fi
}

# next_ip NODE IP: the address allocator hands out the first free address after the one that it gave last.
next_ip() {
  check_node "$@"
  [[ ${2:-} =~ ^([0-9]+\.){3}[0-9]+$ ]] || die "usage: sandbox next-ip NODE IP"
  local pool=$STATE/$1/lib/cni/networks/pods
  await 30 "$2 to be free" test ! -e "$pool/$2"
  # Or the node would send to the former pod's MAC address for up to a minute.
  ip -n "$NAME-$1" neighbour flush to "$2"
  printf '%s' "${2%.*}.$((${2##*.} - 1))" >"$pool/last_reserved_ip.0"
}

# outsider on|off IP: that pod of the harness's node can call no pod and no cluster IP, as if it were outside.
outsider() {
  local verb=-A range
  [[ $# == 2 && $1 =~ ^(on|off)$ ]] || die "usage: sandbox outsider on|off IP"
  [[ $1 == on ]] || verb=-D
  for range in "$PODS" "$SERVICES"; do
    ip netns exec "$NAME-$HARNESS_NODE" "$IPTABLES" -w -t raw $verb PREROUTING -s "$2" -d "$range" -p tcp --syn -j DROP
  done
}
