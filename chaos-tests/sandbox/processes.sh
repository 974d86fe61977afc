# shellcheck shell=bash
# Starts, awaits and ends the sandbox's processes.

# await SECONDS WHAT COMMAND...
await() {
  local deadline=$((SECONDS + $1)) what=$2
  shift 2
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || die "timed out waiting for $what; logs are in $STATE/log"
    sleep 0.3
  done
}

# daemon NAME COMMAND...: starts it detached and records its process id for `stop`.
daemon() {
  setsid "${@:2}" </dev/null >>"$STATE/log/$1.log" 2>&1 &
  echo $! >"$STATE/pid/$1"
}

daemon_inside() { daemon "$1" nsenter --net="/run/netns/$NAME" "${@:2}"; }

# The log file tells a daemon from a stranger that has since been given its process id.
is_alive() {
  [[ -f $STATE/pid/$1 && $(readlink "/proc/$(<"$STATE/pid/$1")/fd/1" 2>/dev/null) == "$STATE/log/$1.log" ]]
}

stop() {
  if is_alive "$1"; then kill -KILL -- "-$(<"$STATE/pid/$1")" 2>/dev/null || true; fi
  rm -f "$STATE/pid/$1"
}
