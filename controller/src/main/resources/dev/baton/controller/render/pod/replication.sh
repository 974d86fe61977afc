# shellcheck shell=sh
# shellcheck disable=SC2034,SC2154 # The scripts that source this one set and read its variables.
# What mode Replication does in place of the functions of the same names. Its servers have no map, and remember no role:
# each starts as a replica of nobody, which takes no write and feeds no replica, until the operator gives it one.

# The probe has the server's word.
read_role() {
  case ${info:-} in
    *role:master*) my_role=primary ;;
    '' | *master_link_down_since_seconds:-1*) my_role=blank ;;
    *) my_role=replica ;;
  esac
  my_id=''
}

# Until it has a role, it answers no read and has no replication user. A replica that got as far as asking it to sync
# would be refused, and forget its own offset.
advance() {
  [ "$my_role" != blank ] && ! is_restoring || return 0
  grep -q '^replica-serve-stale-data ' "$BATON/config/live.conf" || ask_self config set replica-serve-stale-data yes >/dev/null || return 0
  wanted=open
}

refuse_half_a_map() {
  [ -f "$DATA/nodes.conf" ] || return 0
  say "this volume is from a cluster in mode Cluster, and may hold only a part of its keys. Restore a backup instead"
  exit 1
}

reaches_kubernetes() {
  [ -n "${KUBERNETES_SERVICE_HOST:-}" ] || return 1
  case $(timeout 2 valkey-cli -h "$KUBERNETES_SERVICE_HOST" -p "${KUBERNETES_SERVICE_PORT:-443}" ping 2>&1 || echo "ended $?") in
    *"Could not connect"* | *"ended 12"[4-7] | *"ended 143") return 1 ;;
  esac
}

# The operator reads these names. A pod that may never call Kubernetes cannot tell that it is cut off.
prepare_role() {
  echo "user _held/$BATON_ADDRESS/0/$(describe_files)/0/0/ off" >"$STATE/notes"
  reaches_kubernetes || echo "user _lacks-fence off" >>"$STATE/notes"
}

role_config() { printf '%s\n' "replicaof 127.0.0.1 1" "replica-serve-stale-data no"; }

watch_role() { grep -q _lacks-fence "$STATE/notes" || sh "${0%/*}/fence.sh" "$1" >/dev/null 2>&1 & }

# Only the operator hands over. Without it, the server gives its replicas the last writes as it ends.
hand_over() {
  replica_seen=$began
  while read_own replication; do
    clock
    case $own in
      *role:slave*) return 0 ;;
      *connected_slaves:0*) [ $((now - replica_seen)) -lt "$REPLICA_MAY_RETURN" ] && spec_says has-replicas || return 0 ;;
      *) replica_seen=$now ;;
    esac
    ! is_time_to_save && [ $((now - began)) -lt "$STAYS_FOR_OPERATOR" ] || return 0
    sleep 0.1
  done
}

# A former primary that has restarted saves too, but only what it had loaded.
mark_last_save() { case $(ask_self info replication) in *role:master*) touch "$DATA/stopping" ;; esac; }

redirect_clients() { true; }

# Kubernetes takes a stopping pod out of the clients' Services, and no client knows its own.
await_withdrawal() { true; }

await_primary() {
  while read_own replication; do
    clock
    case $own in *master_link_down_since_seconds:[0-9]*) ;; *) return 0 ;; esac
    ! is_time_to_save && [ $((now - began)) -lt "$REPLICA_MAY_RETURN" ] || return 0
    sleep 0.1
  done
}
