# shellcheck shell=bash
# Builds Valkey images on a Debian root (dash, coreutils), as the official ones are. Only when asked: each takes a minute.

# debian_root SUITE PACKAGES [EXTRA_SUITE]: prints the path of a new root file system.
debian_root() {
  local root mirror suite sources=()
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  [[ -n $mirror ]] || die "apt knows no Debian mirror: run apt-get update"
  for suite in "$1" "${@:3}"; do sources+=("deb $mirror $suite main"); done
  root=$(mktemp -d)
  mmdebstrap --quiet --variant=essential --include="$2" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    "$1" "$root" "${sources[@]}" >&2
  # The PATH that pack sets has /bin and not /usr/bin.
  [[ $root/bin -ef $root/usr/bin ]] || die "/bin is not /usr/bin in $root"
  chmod 755 "$root"
  install -d -o 999 -g 999 "$root/data"
  echo "$root"
}

# debian_image SERIES OUT.tar: its tag is the version that the server reports, which Debian's updates may move.
debian_image() {
  local root version suffix=
  say "building Valkey $1 on Debian"
  case $1 in
    8.0) root=$(debian_root bookworm valkey-server/bookworm-backports,valkey-tools/bookworm-backports bookworm-backports) ;;
    8.1) root=$(debian_root trixie valkey-server) ;;
    9.1)
      # Debian has no package of it. The suffix tells it from the image on busybox.
      install_valkey "$VALKEY_VERSION"
      root=$(debian_root trixie libssl3t64,libstdc++6) suffix=-trixie
      cp -L "$CACHE/valkey-$VALKEY_VERSION"/bin/valkey-{server,cli} "$root/usr/local/bin/"
      ;;
  esac
  version=$(chroot "$root" env PATH=/usr/local/bin:/bin valkey-server --version | sed -n 's/.* v=\([0-9.]*\) .*/\1/p')
  [[ $version == "$1".* ]] || die "expected Valkey $1 in $root, found $version"
  pack "$root" "valkey/valkey:$version$suffix" "$2" '["valkey-server"]'
}

# load_debian SERIES: prints the name of the image, once every worker node has it.
load_debian() {
  # Nodes load valkey-*.tar as they boot, so the name must not match that.
  local archive=$IMAGES/debian-valkey-${1:-}.tar image node lock
  [[ ${1:-} =~ ^(8\.0|8\.1|9\.1)$ ]] || die "usage: sandbox load-debian 8.0|8.1|9.1"
  running || die "the sandbox is not running"
  shopt -s inherit_errexit
  # Scenarios run side by side, and two may ask at once.
  exec {lock}>"$IMAGES/debian.lock"
  flock "$lock"
  if [[ ! -f $archive ]]; then
    apt_install mmdebstrap >&2
    debian_image "$1" "$archive"
  fi
  image=$(tar -xOf "$archive" manifest.json | jq -r '.[0].RepoTags[0]')
  for node in "${NODES[@]}"; do
    [[ $node == "$HARNESS_NODE" ]] || has_image "$image" "$node" || load "$archive" "$node"
  done
  echo "$image"
}
