#!/bin/sh
# fence.sh SERVER_PID: in mode Replication, stops the writes of a primary that reaches neither a replica nor Kubernetes,
# since the operator may be about to promote another. A lost replica alone, or a lost operator, stops nothing.
#
# Writes go on by themselves if a replica answers again. Otherwise only the operator knows whether they may.
# shellcheck source-path=SCRIPTDIR
. "${0%/*}/common.sh"
. "${0%/*}/replication.sh"

clock
while before=$now && sleep "$((FENCE_PERIOD / 100))" && kill -0 "$1"; do
  clock
  own=$(ask_self info replication)
  # A replica in a full sync shows no lag, whether or not it answers.
  ! echo "$own" | grep -q 'state=online,.*,lag=[0-3][^0-9]' || continue
  case $own in
    *min_slaves_good_slaves*) continue ;;
    *role:master*connected_slaves:0*) spec_says has-replicas || continue ;;
    *role:master*) ;;
    *) continue ;;
  esac
  # A node that has stood still for that long may have been taken for lost.
  if [ $((now - before)) -ge "$PRIMARY_UNHEARD" ] || ! reaches_kubernetes; then ask_self config set min-replicas-to-write 1; fi
done
