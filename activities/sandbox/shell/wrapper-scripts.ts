/*
 * Scripts for bash 3.2 and later that stand before a program on the sandbox's PATH, and call it as `$real`.
 * They run inside the sandbox, so they are a convenience and protect nothing.
 */

/**
 * A subcommand that writes a locked config runs against a stand-in for the git directory: a copy of the config, and
 * links to all else. The worker is then asked to make the same changes in the real one.
 */
export const GIT = `
# HUSKY=0 is there to stop husky's installer, and not the user's hooks.
[ -z "$unset_husky" ] || unset HUSKY
options=() words=("$@")
while :; do
  case $1 in
    -C | -c | --git-dir | --work-tree | --namespace) options+=("$1" "$2"); shift 2 || break ;;
    -*) options+=("$1"); shift ;;
    *) break ;;
  esac
done
plain() { exec "$real" "\${words[@]}"; }
case " $* " in
  ' config '*) case " $* " in *' --get'* | *' --list '* | *' -l '* | *' --show-'* | ' config get '* | ' config list '*) plain ;; esac ;;
  ' branch --show-current '* | ' checkout'*' -- '?* | ' submodule foreach '*) plain ;;
  ' branch '* | ' checkout '* | ' switch '* | ' remote add '* | ' worktree add '* | ' worktree remove '*) ;;
  ' submodule'*' init '* | ' submodule'*' update '* | ' submodule'*' add '*) ;;
  *) plain ;;
esac
[ -z "$GIT_COMMON_DIR" ] || plain
common=$("$real" "\${options[@]}" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)
[ -n "$common" ] && command -p grep -qxF -- "$common" "$wrappers/repositories" || plain

userpath=$PATH PATH=/usr/bin:/bin:$PATH
scratch=$(mktemp -d "$requests/XXXXXXXX") || { PATH=$userpath; plain; }
trap 'rm -rf "$scratch" "$scratch.answer"' EXIT
standin=$scratch/git
# The real list of worktrees is read-only, so those of the goal are kept in its /tmp.
[ "$1" != worktree ] || standin=$tmp/.git-worktrees/$(cksum <<<"$common" | tr ' ' -)
mkdir -p "$standin/worktrees"
links=()
for entry in "$common"/*; do
  case \${entry##*/} in config | HEAD | worktrees | *.lock) ;; *) links+=("$entry") ;; esac
done
ln -s "\${links[@]}" "$standin" 2>/dev/null
for entry in "$common"/worktrees/*/; do [ ! -d "$entry" ] || ln -s "\${entry%/}" "$standin/worktrees" 2>/dev/null; done
head=$(<"$common/HEAD")
echo "$head" >"$standin/HEAD"
# In the main worktree, git would take the stand-in for another one that has this branch checked out.
case $1 in checkout | switch)
  [ "$("$real" "\${options[@]}" rev-parse --absolute-git-dir)" != "$common" ] || echo 'ref: refs/heads/(none)' >"$standin/HEAD"
esac
tee "$scratch/before" <"$common/config" >"$standin/config"

# A relative include starts from the real folder.
while IFS= read -rd '' entry; do
  case \${entry#*$'\\n'} in [!/~]*) options+=(-c "\${entry%%$'\\n'*}=$common/\${entry#*$'\\n'}") ;; esac
done < <("$real" config --null --file "$scratch/before" --get-regexp '^include(if)?[.].*path$')
[ "$1" = config ] || options+=(-c "core.hooksPath=$wrappers/hooks" -c maintenance.auto=false -c gc.auto=0)
PATH=$userpath GOAL_GIT_PARAMETERS=$GIT_CONFIG_PARAMETERS GIT_COMMON_DIR=$standin "$real" "\${options[@]}" "$@"
status=$?

if [ "$1" = branch ] && [ "$(<"$standin/HEAD")" != "$head" ]; then
  renamed=$(<"$standin/HEAD")
  "$real" --git-dir="$common" symbolic-ref HEAD "\${renamed#ref: }"
fi
[ "$1" != worktree ] || for entry in "$standin"/worktrees/*; do
  [ -L "$entry" ] || [ ! -d "$entry" ] || echo "$common" >"$entry/commondir"
done
cmp -s "$scratch/before" "$standin/config" && exit $status

{
  printf '%s' "$common"
  for file in "$scratch/before" "$standin/config"; do printf '\\0\\0='; "$real" config --null --list --file "$file"; done
} >"$scratch/request"
mv "$scratch/request" "$scratch.ask"
SECONDS=0
until [ -e "$scratch.answer" ] || [ $SECONDS -ge 60 ]; do sleep 0.01; done
refusal=$(cat "$scratch.answer" 2>/dev/null || echo 'goal did not answer')
[ -n "$refusal" ] || exit $status
echo "error: could not write config file $common/config: $refusal" >&2
exit 1
`;

/** The hooks that those subcommands can start. */
export const HOOK_NAMES = ['post-checkout', 'post-merge', 'post-rewrite', 'pre-rebase', 'reference-transaction'];

/** Runs the repository's own hook without the stand-in, which would mislead a git that the hook runs elsewhere. */
export const HOOK = `
unset GIT_COMMON_DIR GIT_CONFIG_PARAMETERS
[ -z "$GOAL_GIT_PARAMETERS" ] || export GIT_CONFIG_PARAMETERS=$GOAL_GIT_PARAMETERS
hook=$("$real" rev-parse --git-path "hooks/\${0##*/}" 2>/dev/null)
[ ! -x "$hook" ] || exec "$hook" "$@"
`;

/** The prefix is not set for all commands, since nvm refuses to work then, and the user's global packages would vanish. */
export const NPM = `
global= installs=
for word; do
  case $word in
    --) break ;;
    -g | --global | --location=global) global=1 ;;
    i | install | add | up | update) installs=1 ;;
    link | ln) global=1 installs=1 ;;
  esac
done
if [ -n "$global" ] && { [ -n "$installs" ] || [ -d "$GOAL_TOOLS/npm/lib" ]; }; then
  # The global settings are looked for under the prefix.
  npm_config_globalconfig=$("$real" config get globalconfig) npm_config_prefix=$GOAL_TOOLS/npm exec "$real" "$@"
fi
exec "$real" "$@"
`;

/** With no template, Apple's mktemp ignores $TMPDIR and picks a folder that commands cannot write to. */
export const MKTEMP = `
options=() template=tmp.XXXXXXXXXX words=("$@")
while getopts :dqut: option; do
  case $option in
    d | q | u) options+=("-$option") ;;
    t) template=$OPTARG.XXXXXXXX ;;
    *) exec "$real" "\${words[@]}" ;;
  esac
done
[ $OPTIND -gt $# ] || exec "$real" "\${words[@]}"
exec "$real" "\${options[@]}" "\${TMPDIR%/}/$template"
`;

/** Cargo has no second cache. Crates never change, so they are linked. What cargo rewrites is copied. */
export const CARGO = `
if [ "$CARGO_HOME" = "$GOAL_TOOLS/cargo" ]; then (
  PATH=/usr/bin:/bin:$PATH
  cd "$users_cargo" || exit
  mark=$CARGO_HOME/.linked
  [ ! -e "$mark" ] || [ -n "$(find registry/cache git/db -maxdepth 2 -newer "$mark" -print -quit)" ] || exit
  find -L "$CARGO_HOME/registry/cache" -type l -exec rm {} +
  for folder in registry/cache/*/; do
    [ -d "$folder" ] && mkdir -p "$CARGO_HOME/$folder" &&
      find "$PWD/\${folder%/}" -name '*.crate' -exec sh -c 'ln -s "$@" "$0"' "$CARGO_HOME/$folder" {} +
  done
  for folder in registry/index git/db; do
    cp -Rpu $folder "$CARGO_HOME/\${folder%/*}/" || cp -Rpn $folder "$CARGO_HOME/\${folder%/*}/"
  done
  touch "$mark"
) 2>/dev/null; fi
exec "$real" "$@"
`;

/**
 * From 3.9 Maven reads a second repository by itself. For an older one, downloaded files are linked. What Maven rewrites
 * is copied: metadata, snapshots, and what `mvn install` made.
 */
export const MAVEN = `
if [ -d "$users_maven" ]; then (
  mark=$GOAL_TOOLS/config/.maven-linked
  [ ! -e "$mark" ] || [ -n "$(find "$users_maven/" -type d -newer "$mark" -print -quit)" ] || exit
  case $("$real" --batch-mode --version) in *'Maven 3.'[0-8].*)
    PATH=/usr/bin:/bin:$PATH
    cd "$users_maven" && mkdir -p "$our_maven" || exit
    find "$our_maven" -xtype l -delete
    find . -name maven-metadata-local.xml -printf '%h\\0' -o -name '*-SNAPSHOT' -print0 -o -name 'maven-metadata*.xml' -print0 |
      xargs -0r cp -Rpu --parents -t "$our_maven"
    cp -Rsn "$PWD/." "$our_maven"
    find "$our_maven" -type l \\( -name '*.repositories' -o -name '*.lastUpdated' -o -name 'resolver-status.*' -o -name 'maven-metadata*' \\) -delete
  esac
  touch "$mark"
) </dev/null >/dev/null 2>&1; fi
exec "$real" "$@"
`;
