#!/bin/sh
# Starts the server. A primary that restarts may have less data than its replicas, and they would empty themselves to
# sync from it. So it first has its best replica take over, and does not listen until that has happened.
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/common.sh"

# An election takes milliseconds. One that has not ended by now has no majority, because other primaries are down too.
ELECTION=130

# Sets $saved_offset to the replication offset in the snapshot's header, or to nothing if it has none.
read_saved_offset() {
  saved_offset=
  header=$(od -An -v -tx1 -N512 "$DATA/dump.rdb" | tr -s ' \n' ' ')
  field=' 0b 72 65 70 6c 2d 6f 66 66 73 65 74 ' # repl-offset
  case $header in *"$field"*) ;; *) return ;; esac
  # shellcheck disable=SC2086 # One argument per byte: a small integer of 1, 2 or 4 bytes, or a length and digits.
  set -- ${header#*"$field"}
  case $1 in
    c0) saved_offset=$((0x$2)) ;;
    c1) saved_offset=$((0x$3$2)) ;;
    c2) saved_offset=$((0x$5$4$3$2)) ;;
    *)
      digits=$((0x$1))
      while [ ${#saved_offset} -lt $digits ] && shift; do saved_offset=$saved_offset${1#3}; done
      ;;
  esac
}

# disk_has_as_much OFFSET: whether this server's own files are as new as that. An append-only file is taken to be,
# unless it was switched off.
disk_has_as_much() {
  saved_offset=
  case $(persistence_on_disk) in
    *yes) [ ! -f "$DATA/aof-stale" ] || read -r saved_offset <"$DATA/aof-stale" ;;
    *no) read_saved_offset ;;
    *) return 1 ;;
  esac
  [ "${saved_offset:-$1}" -ge "$1" ]
}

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
      # It has not synced since its own start, so all that it has, if anything, is from its disk.
      *master_link_down_since_seconds:-1*:keys=*) disk_has_as_much "$number" && continue ;;
      *master_link_down_since_seconds:-1*) continue ;;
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
    elif [ $((now - asked_at)) -ge $ELECTION ]; then
      ask_peer "$best" cluster failover takeover >/dev/null
      asked_at=$now
    else
      sleep 0.05
    fi
  done
  say "the replica at $succeeded has taken over"
  step_down
}

# A server loads only the kind of file that appendonly names, even if that is missing or old. So the disk decides how
# it starts, and the operator then sets what the spec asks for.
persistence_on_disk() {
  for manifest in "$DATA"/appendonlydir/*.manifest; do
    if [ -f "$manifest" ] && [ -z "$(find "$DATA/dump.rdb" -newer "$DATA/aof-stale" 2>/dev/null)" ]; then
      echo "appendonly yes"
      return
    fi
  done
  [ ! -f "$DATA/dump.rdb" ] || echo "appendonly no"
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
  persistence_on_disk
}

# As process 1, a shell ignores the signals that it has no trap for.
trap 'exit 143' TERM
started=$(date +%s)
read_role
if [ "$my_role" = primary ]; then
  read_replicas
  wait_for_successor
fi

set -e
mkdir -p "$STATE"
rm -f "$STATE/redirects" "$STATE/joined-at" "$STATE/whole-at" "$STATE/ready"
od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$STATE/password"
echo >>"$STATE/password"
if [ "$my_role" = blank ]; then access=closed; elif knows_the_map; then access=open; else access=learning; fi
read -r version <"$BATON/acl/users.acl"
case $(valkey-server --version) in *v=8.*) echo users-8.acl ;; *) echo users.acl ;; esac >"$STATE/acl-file"
[ -z "${BATON_TLS_NAME:-}" ] || cat "$BATON/acl/ca.crt" >"$STATE/ca.crt"
write_acl $access
echo "$access $version" >"$STATE/loaded"
write_config >"$STATE/valkey.conf"
umask 007
exec valkey-server "$STATE/valkey.conf"
