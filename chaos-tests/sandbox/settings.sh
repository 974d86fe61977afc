# shellcheck shell=bash disable=SC2034
# Names, addresses and versions that the other files share.

NAME=${SANDBOX_NAME:-baton}
STATE=/var/tmp/$NAME-sandbox
API_PORT=${SANDBOX_API_PORT:-26443}
GATEWAY=10.77.0.1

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
