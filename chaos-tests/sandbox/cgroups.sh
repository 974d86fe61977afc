# shellcheck shell=bash
# Nests each node under the cgroups of whoever started the sandbox, so that their limits still hold.

# Each hierarchy's mount point, followed by the caller's own cgroup in it.
own_cgroups() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    [[ -z $controllers ]] || echo "/sys/fs/cgroup/${controllers#name=}${path%/}"
  done </proc/self/cgroup
}

enter_cgroups() {
  local parent file
  while read -r parent; do
    mkdir -p "$parent/$NAME-$1"
    for file in cpuset.cpus cpuset.mems; do
      [[ ! -f $parent/$file ]] || cat "$parent/$file" >"$parent/$NAME-$1/$file"
    done
    echo $$ >"$parent/$NAME-$1/cgroup.procs"
  done <"$STATE/cgroups"
}

# Clients have machines of their own. Here their wait for a processor would count as a server's stall.
favour() {
  local parent
  while read -r parent; do
    [[ ! -f $parent/$NAME-$1/cpu.shares ]] || echo 16384 >"$parent/$NAME-$1/cpu.shares"
  done <"$STATE/cgroups"
}

# Runs inside a node, which then sees its own cgroups as the roots.
mount_cgroups() {
  local controllers
  mount -t tmpfs cgroup /sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    [[ -n $controllers ]] || continue
    mkdir "/sys/fs/cgroup/${controllers#name=}"
    mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "/sys/fs/cgroup/${controllers#name=}"
  done </proc/self/cgroup
}

remove_cgroups() {
  local parent left=0
  [[ -f $STATE/cgroups ]] || return 0
  while read -r parent; do
    [[ ! -d $parent ]] || find "$parent" -depth -type d -path "$parent/$NAME-node*" -exec rmdir {} + || left=1
  done <"$STATE/cgroups"
  return "$left"
}
