// Each script passes the words up to the cursor back to `goal completion SHELL --`, which prints a candidate a line,
// with any description after a tab. With no candidate, the shell offers file names.

const BASH = `_goal() {
  local word _
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    COMPREPLY[\${#COMPREPLY[@]}]=$word
  done < <(goal completion bash -- "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o default -F _goal goal`;

const ZSH = `#compdef goal
_goal() {
  local -a candidates
  candidates=(\${(f)"$(goal completion zsh -- "\${(@)words[1,CURRENT]}" 2>/dev/null)"})
  candidates=("\${(@)candidates/$'\\t'/:}")
  if (( $#candidates )); then _describe -V goal candidates; else _files; fi
}
if [[ $funcstack[1] == _goal ]]; then
  _goal "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
  compdef _goal goal
fi`;

const FISH = `function __goal_complete
    set -l word (commandline --current-token --cut-at-cursor)
    set -l candidates (goal completion fish -- (commandline --current-process --tokenize --cut-at-cursor) "$word" 2>/dev/null)
    if set -q candidates[1]
        printf '%s\\n' $candidates
    else
        __fish_complete_path "$word"
    end
end
complete --command goal --no-files --keep-order --arguments '(__goal_complete)'`;

export const SCRIPTS = new Map(Object.entries({ bash: BASH, zsh: ZSH, fish: FISH }));
