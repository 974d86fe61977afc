# shellcheck shell=bash disable=SC2034
# Names, addresses and versions that the other files share.

NAME=${SANDBOX_NAME:-baton}
STATE=/var/tmp/$NAME-sandbox
API_PORT=${SANDBOX_API_PORT:-26443}
DOMAIN=${SANDBOX_DOMAIN:-cluster.local}

# The gateway is ${LAN}1 and node N is ${LAN}1N. In POD_RANGE, N stands for the node.
FAMILY=${SANDBOX_FAMILY:-ipv4}
case $FAMILY in
  ipv4)
    LAN=10.77.0. LAN_BITS=24 POD_RANGE=10.78.N.0/24 PODS=10.78.0.0/16 SERVICES=10.79.0.0/16 API_SERVICE=10.79.0.1
    GATEWAY_HOST=${LAN}1 IPTABLES=iptables UNREACHABLE=(-p icmp --icmp-type host-unreachable)
    ;;
  ipv6)
    LAN=fd77:: LAN_BITS=64 POD_RANGE=fd78:0:0:N::/64 PODS=fd78::/48 SERVICES=fd79::/112 API_SERVICE=fd79::1
    GATEWAY_HOST=[${LAN}1] IPTABLES=ip6tables UNREACHABLE=(-p icmpv6 --icmpv6-type address-unreachable)
    ;;
  *) die "SANDBOX_FAMILY is ipv4 or ipv6" ;;
esac
GATEWAY=${LAN}1

# The last node is tainted and runs the operator and the workload, so that a scenario may break all the others.
NODES=(node1 node2 node3 node4)
HARNESS_NODE=node4
HARNESS_KEY=baton.dev/harness

KUBE_VERSION=1.34.3
KUBE_BIN=$CACHE/kubernetes-$KUBE_VERSION/bin
VALKEY_IMAGE_TAGS=("$VALKEY_VERSION" 9.0.3)
IMAGES=$CACHE/images
PAUSE_IMAGE=sandbox.invalid/pause:1

export PATH=$KUBE_BIN:$PATH:/usr/sbin:/sbin KUBECONFIG=$STATE/kubeconfig
