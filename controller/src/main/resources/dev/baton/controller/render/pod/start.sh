#!/bin/sh
# Starts the server. A primary that restarts may have less data than its replicas, and they would empty themselves to
# sync from it. So it first has its best replica take over, and does not listen until that has happened.
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/common.sh"
. "${0%/*}/files.sh"

# The operator names the run that it releases by its start time, so a release cannot reach a later run.
is_released() {
  released=
  read -r released <"$BATON/pod/released-run"
  [ "${released:-0}" -ge $((started - 3)) ]
}

# Whether the server that last answered owns slots, at a later epoch than this one's. Sets $successor_line.
has_taken_over() {
  successor_line=$(echo "$nodes" | grep ' myself,master') || return 1
  # shellcheck disable=SC2046 # One argument per column.
  set -- $(grep ' myself,master' "$DATA/nodes.conf" | cut -d ' ' -f 7) $(echo "$successor_line" | cut -d ' ' -f 7,9)
  [ $# = 3 ] && [ "$2" -gt "$1" ]
}

# Makes this server start as its successor's replica. If both have new IPs, gossip would not tell it, and it would take
# writes that are lost when the two meet.
step_down() {
  successor=${successor_line%% *}
  while read -r id address flags rest; do
    case $id in
      "$my_id") echo "$id $address myself,slave $successor 0 0 0 connected" ;;
      "$successor") echo "$id $address master - 0 0 $(echo "$successor_line" | cut -d ' ' -f 7- | sed 's/ \[.*//')" ;;
      *) echo "$id $address $flags $rest" ;;
    esac
  done <"$DATA/nodes.conf" >"$DATA/nodes.conf.new" && mv "$DATA/nodes.conf.new" "$DATA/nodes.conf"
}

# Sets $best to the address of the replica with the most data, $silent to one that may have more, and $succeeded.
survey() {
  best='' best_offset=0 silent='' succeeded=
  for replica in $replicas; do
    ask_replica "$replica"
    [ "$contact" != silent ] || silent=${replica#*@}
    [ "$contact" = answers ] || continue
    number slave_repl_offset: "$info"
    case $info in
      *role:master*)
        # It may have been promoted between the two questions.
        case $nodes in *myself,slave*) silent=${replica#*@} ;; esac
        has_taken_over && succeeded=${replica#*@} && return
        continue
        ;;
      # It lacks writes that its offset counts, so any other copy that is as new comes first.
      *slave_priority:1[!0-9]*:keys=* | *unexpected_error_replies:[1-9]*)
        case $(persistence_on_disk) in *yes) disk_has_as_much "$number" ;; *) disk_has_more $((number - 1)) ;; esac && continue
        number=0
        ;;
      # It has not synced since its own start, so all that it has, if anything, is from its disk.
      *master_link_down_since_seconds:-1*:keys=*) disk_has_as_much "$number" && continue ;;
      *master_link_down_since_seconds:-1*) continue ;;
      # It had lost its link while this server went on.
      *) disk_has_more "$number" && continue ;;
    esac
    if [ -z "$best" ] || [ "$number" -gt "$best_offset" ]; then best=${replica#*@} best_offset=$number; fi
  done
}

wait_for_successor() {
  asked='' announced=
  while survey && [ -z "$succeeded" ]; do
    clock
    if [ -n "$silent" ] && ! is_released; then
      [ -n "$announced" ] || say "not starting while the replica at $silent, which may hold newer data, is silent"
      announced=yes
      sleep 0.2
    elif [ -z "$best" ]; then
      say "no replica holds newer data"
      return
    elif [ "$asked" != "$best" ]; then
      say "this primary has restarted; asking the replica at $best to take over"
      ask_peer "$best" cluster failover force >/dev/null
      asked=$best asked_at=$now
    elif [ $((now - asked_at)) -ge "$FORCED_ELECTION" ]; then
      ask_peer "$best" cluster failover takeover >/dev/null
      asked_at=$now
    else
      sleep 0.05
    fi
  done
  say "the replica at $succeeded has taken over"
  step_down
}

listeners() {
  [ -n "${BATON_TLS_NAME:-}" ] || {
    echo "port $PORT"
    return
  }
  cat <<CONFIG
port 0
tls-port $PORT
tls-cluster yes
tls-replication yes
tls-auth-clients no
tls-cert-file $BATON/acl/tls.crt
tls-key-file $BATON/acl/tls.key
tls-ca-cert-file $BATON/acl/ca.crt
cluster-announce-hostname $BATON_TLS_NAME
cluster-preferred-endpoint-type hostname
CONFIG
}

# The default is 60% of the limit that the container really has, which a LimitRange or a webhook may have set.
default_maxmemory() {
  # A pod that was made without this may hold more already, so only the operator gives it a default.
  [ -n "${BATON_CGROUP:-}" ] || return 0
  ! grep -q '"maxmemory":' "$BATON/config/live.json" || return 0
  limit=$(cat "$BATON_CGROUP/memory.max" "$BATON_CGROUP/memory/memory.limit_in_bytes" 2>/dev/null) || true
  # With no limit, cgroup v2 says max, and v1 gives a number of 19 digits.
  case $limit in '' | max | ???????????????????) ;; *) echo "maxmemory $((limit * 3 / 5))" ;; esac
}

write_config() {
  case $BATON_ADDRESS in *:*) family=ipv6 ;; *) family=ipv4 ;; esac
  cat <<CONFIG
include $BATON/config/valkey.conf
include $BATON/config/live.conf
include $BATON/acl/replication.conf
dir $DATA
aclfile $STATE/users.acl
primaryuser _replication-$BATON_SHARD
cluster-port $BATON_BUS_PORT
cluster-announce-ip $BATON_POD_IP
cluster-announce-client-$family $BATON_ADDRESS
CONFIG
  listeners
  default_maxmemory
  [ ! -f "$DATA/diverged" ] || echo "replica-priority 1"
  persistence_on_disk
}

# An older server does not know this config, and would print the line that it stops at, with its password.
choose_acl_file() {
  built=$(valkey-server --version) || exit 1
  case $built in
    *\ v=[0-7].*)
      say "Baton needs Valkey 8.0 or later, and this image has: ${built%% sha=*}"
      exit 1
      ;;
    *\ v=8.*) acl_file=users-8.acl ;;
    *) acl_file=users.acl ;;
  esac
}

# As process 1, a shell ignores the signals that it has no trap for.
trap 'exit 143' TERM
started=$(date +%s)
choose_acl_file
set_aside_on_request
read_role
refuse_half_a_map
claim_volume
if [ "$my_role" = primary ]; then
  read_replicas
  wait_for_successor
fi

set -e
mkdir -p "$STATE"
rm -f "$DATA/stopped-at"
[ -n "$(persistence_on_disk)" ] || rm -f "$DATA/diverged"
rm -f "$STATE/redirects" "$STATE/joined-at" "$STATE/whole-at" "$STATE/ready"
od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$STATE/password"
echo >>"$STATE/password"
if [ "$my_role" = blank ]; then access=closed; elif knows_the_map; then access=open; else access=learning; fi
read -r version <"$BATON/acl/users.acl"
echo $acl_file >"$STATE/acl-file"
[ -z "${BATON_TLS_NAME:-}" ] || cat "$BATON/acl/ca.crt" >"$STATE/ca.crt"
replaying=
if [ "$(persistence_on_disk)" = "appendonly yes" ] && ! grep -q '^user default on [^(]* ~\* &\* +@all$' "$BATON/acl/users.acl"; then
  # The probe finds that this is not the version of the file, and loads that.
  replaying=replaying version=none
fi
write_acl $access $replaying
echo "$access $version" >"$STATE/loaded"
write_config >"$STATE/valkey.conf"
umask 007
exec valkey-server "$STATE/valkey.conf"
