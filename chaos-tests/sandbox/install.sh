# shellcheck shell=bash
# Checks that this machine can run the sandbox, and installs what it needs.

check_machine() {
  local otherwise="Otherwise install Docker, or name a cluster with CONTEXT= (docs/testing.md)"
  [[ $(uname -sm) == "Linux x86_64" ]] || die "the sandbox needs Linux on x86-64. $otherwise"
  ((EUID == 0)) || die "the sandbox needs root, for namespaces and cgroups. $otherwise"
  [[ ! -f /sys/fs/cgroup/cgroup.controllers ]] ||
    die "the sandbox needs cgroup v1 (boot with systemd.unified_cgroup_hierarchy=0). $otherwise"
  have apt-get || die "the sandbox needs Debian's packages and apt-get. $otherwise"
}

apt_install() {
  dpkg -s "$@" >/dev/null 2>&1 && return 0
  say "installing $*"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}

install_all() {
  local version
  check_machine
  apt_install containerd containernetworking-plugins iptables nftables conntrack iproute2 busybox-static socat \
    openssl procps jq
  have micromamba || [[ -x $KUBE_BIN/kubelet ]] || die "install micromamba: the sandbox takes Kubernetes from conda-forge"
  from_conda "kubernetes-$KUBE_VERSION" "Kubernetes $KUBE_VERSION" \
    kubernetes-{server,node,client}="$KUBE_VERSION" etcd=3.4.16 coredns=1.8.4
  mkdir -p "$IMAGES"
  [[ -f $IMAGES/pause.tar ]] || pause_image
  [[ -f $IMAGES/exporter.tar ]] || exporter_image
  for version in "${VALKEY_IMAGE_TAGS[@]}"; do
    [[ -f $IMAGES/valkey-$version.tar ]] || valkey_image "$version"
  done
}
