/** Marks every process of a command, so that one which leaves the process group can still be found. */
export const MARK = 'GOAL_COMMAND';

/**
 * What each command's own bash runs. It is one line, so that bash numbers the command's lines from 1.
 * The directory is reported twice, since a command can exit early, or replace the trap.
 */
export const RUNNER = [
  `{ for _name in _cwd _fallback _workspace _command; do IFS= read -rd '' $_name; done; } <"$1.in"`,
  '_pipe=$1.cwd',
  'shift',
  `_report() { builtin printf '%s\\0' "$PWD" >|"$_pipe"; }`,
  'cd -- "$_cwd" 2>/dev/null || { cd -- "$_fallback" 2>/dev/null || cd -- "$_workspace" || exit',
  'echo "[$_cwd is gone, so this command starts in $PWD]"; }',
  `trap '{ _report; } 2>/dev/null' EXIT`,
  'eval -- "$_command"',
  '{ _status=$?; set +x; _report; } 2>/dev/null',
  'exit $_status',
].join('; ');

/**
 * The launcher, for bash 3.2 and later. Its arguments are its id, its folder of pipes and the runner.
 * It reads a request a line and answers on stdout. SIGUSR1 stops the running command.
 */
export const LAUNCHER = `
unset TMOUT
_marked() { command -p grep -lsF "${MARK}=$1" /proc/[0-9]*/environ; }
_sweep() {
  for _ in 1 2 3 4 5; do
    _found=$(_marked "$1")
    [ -n "$_found" ] || return
    for _file in $_found; do kill -KILL "\${_file//[!0-9]/}"; done
  done
}
# Prints the lowest command number that a live process is marked with, and the lowest pid that has no mark. 0 is none.
_oldest() {
  local _hit _pid _stat _first= _unmarked= _seen=()
  for _hit in $(command -p grep -aoHs "${MARK}=$1[.][0-9][0-9]*" /proc/[0-9]*/environ); do
    _pid=\${_hit%%:*}
    _seen[\${_pid//[!0-9]/}]=1
    [ "$_first" -lt "\${_hit##*.}" ] || _first=\${_hit##*.}
  done
  [ $$ = 1 ] && for _hit in /proc/[0-9]*; do
    _pid=\${_hit##*/}
    [ $_pid != 1 ] && [ -z "\${_seen[$_pid]}" ] && read -r _stat <$_hit/stat || continue
    case \${_stat##*) } in Z*) continue ;; esac
    [ "$_unmarked" -lt $_pid ] || _unmarked=$_pid
  done
  echo "\${_first:-0} \${_unmarked:-0}"
}
_halt() {
  kill -TERM -- -$_job
  for _ in 1 2 3 4 5 6 7 8; do kill -0 -- -$_job && command -p sleep 0.02; done
  kill -KILL -- -$_job
  _sweep "$1"
}

# With no namespace to end them all, a watcher does, once its line to the worker closes. That line names the groups.
if [ $$ != 1 ]; then
  (
    trap '' HUP INT TERM USR1
    while read -r _line; do _groups=$_line; done
    kill -KILL -- $$ $_groups
    _sweep "$1."
  ) <&3 >/dev/null 2>&1 &
fi
exec 3>&- 2>/dev/null
# If the machine runs out of memory, Linux is to kill commands before the worker or Temporal.
echo 1000 >/proc/self/oom_score_adj

trap '_halted=1' USR1
echo ready
while read -r _request _slot _number; do
  if [ "$_request" = run ]; then
    _halted=
    set -m
    ${MARK}=$1.$_number. "$BASH" --norc -c "$3" bash "$2/$_slot" </dev/null >"$2/$_slot.out" 2>&1 &
    _job=$!
    set +m
    echo "started $_job"
    # wait also returns for a job that was stopped while job control was on.
    while [ -z "$_halted" ]; do
      wait $_job
      _status=$?
      [ -z "$_halted" ] && kill -0 $_job && command -p sleep 0.05 || break
    done
    if [ -n "$_halted" ]; then _halt "$1.$_number."; wait $_job; _status=137; fi
    echo "ended $_status"
  elif [ "$_request" = 'oldest?' ]; then
    _oldest "$1"
  elif if [ $$ = 1 ]; then kill -0 -1; else [ -n "$(_marked "$1.")" ]; fi; then
    echo busy
  else
    echo idle
  fi
done
`;
