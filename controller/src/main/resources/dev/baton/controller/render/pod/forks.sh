#!/bin/sh
# Ends a server's child before the kernel ends the server. A child keeps each page that its parent changes meanwhile, so
# a sync, a migration or a save can double the memory in use. Valkey begins again whatever the child was doing.
# The start script runs this, with the server's process id. The readiness script replaces it when the scripts change.
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/common.sh"
server=$1

# Sets $used to the bytes that the kernel cannot reclaim, under either version of cgroups.
read_used() {
  while read -r field used; do
    case $field in anon | total_rss) return ;; esac
  done <"${limit_file%/*}/memory.stat"
}

# Valkey must count this as a failure. A save that was ended in silence would leave the snapshot to age unseen.
end_child() {
  read -r _ name _ <"/proc/$server/stat"
  for process in /proc/[0-9]*; do
    read -r pid its_name _ parent _ <"$process/stat" || continue
    [ "$parent $its_name" != "$server $name" ] || kill -KILL "$pid"
  done
}

echo "$$ $EDITION" >"$STATE/watcher"
before=0 alert=0
while kill -0 "$server" && read -r watcher _ <"$STATE/watcher" && [ "$watcher" = $$ ] && read_limit; do
  read_used
  growth=$((before > 0 && used > before ? used - before : 0)) before=$used
  [ $((used + 2 * growth)) -lt $((limit * 19 / 20)) ] || end_child
  # Each look starts a process, so they come quickly only while memory grows.
  alert=$((growth > limit / 256 ? 50 : alert - 1))
  if [ $alert -gt 0 ]; then sleep 0.02; elif [ $((used * 3)) -gt "$limit" ]; then sleep 0.2; else sleep 2; fi
done
