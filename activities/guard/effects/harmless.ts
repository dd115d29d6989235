import type { Call } from '../reading/call.js';
import { CommandIndex } from '../rules/match.js';
import { argumentsOf } from './action.js';

const programs = (text: string): string => text.trim().split(/\s+/).join('|');

/** The shell, and tools that treat their arguments as text or as the names of local files. */
const TEXT_AND_FILES = programs(`
  : . [ [[ alias unalias bind builtin case cd command compgen complete declare echo eval exec exit export getopts hash help
  local popd printf pushd read readonly return set shopt source test trap type typeset unset wait which whereis whatis
  sh bash zsh dash ksh fish env printenv xargs parallel time man info tldr apropos clear reset tput stty logger say expr seq
  yes sleep date grep egrep fgrep zgrep rg ag ack ast-grep sg fzf sed gsed sd awk gawk jq yq xmllint tr cut sort uniq wc head
  tail cat bat less more tee diff cmp comm paste column patch strings vi vim nvim nano emacs ed code open xdg-open notify-send
  ls tree find fd fdfind locate stat file du df basename dirname realpath readlink mkdir rmdir mktemp touch cp mv ln rm grm
  unlink truncate shred srm wipe trash trash-put rimraf del del-cli rename install chmod chown chgrp dd tar zip unzip gzip gunzip
  bzip2 xz zstd 7z ffmpeg convert magick mogrify pandoc exiftool ps pgrep lsof kill pkill killall tmux screen last dig nslookup host ping`);

/** Package and version managers: what they remove can be installed again. */
const PACKAGES = programs(`
  npm npx pnpm yarn bun deno corepack lerna rush bower ncu pip pip3 pipx pipenv pip-sync pip-compile uv poetry pdm hatch rye
  conda mamba micromamba pixi virtualenv venv cargo rustup go gem bundle bundler composer pecl nuget paket pod carthage swift
  dart flutter cabal stack ghcup opam cpan cpanm luarocks nimble conan vcpkg apt apt-get aptitude dpkg dnf yum rpm zypper
  pacman apk brew port choco winget scoop nvm fnm volta pyenv rbenv rvm asdf mise sdk sdkmanager tlmgr direnv ansible-galaxy`);

/** Compilers, builders, generators, checkers, test runners and development servers. */
const DEVELOPMENT = programs(`
  cc c++ gcc g++ clang clang++ clang-tidy ld ar objcopy objdump strip nm gdb lldb valgrind rustc javac kotlinc ghc zig tsc swc
  babel esbuild make gmake cmake ninja meson scons bazel bazelisk buck2 pants configure autoreconf automake libtool libtoolize
  ccache sccache xcodebuild xcrun dune rebar3 protoc buf forge nx turbo vite webpack rollup parcel tsup next nuxt nuxi astro ng
  expo react-native metro storybook gatsby hugo jekyll mkdocs sphinx-build sphinx-apidoc typedoc latexmk jupyter nbconvert
  shadcn yo plop cookiecutter copier prettier biome black isort ruff autoflake flake8 mypy pyright rubocop phpstan rector
  php-cs-fixer semgrep knip pre-commit husky lefthook coverage nyc c8 jest mocha ava tap karma jasmine playwright cypress
  rspec cucumber behave behat phpunit pest tox nox bats ginkgo hyperfine nodemon watchman pm2 tilt adb patch-package`);

/** Other rules know these well enough to judge all that they do. */
const JUDGED_ELSEWHERE = programs(`
  git git-lfs ssh scp sftp rsync curl wget http https httpie xh xhs curlie psql pgcli mysql mariadb mycli sqlite sqlite3 duckdb
  mongo mongosh redis-cli valkey-cli pg_dump mysqldump pg_restore dropdb createdb mysqladmin mail mailx goal`);

const HARMLESS = new CommandIndex([
  {
    commands: [
      TEXT_AND_FILES,
      PACKAGES,
      DEVELOPMENT,
      JUDGED_ELSEWHERE,
      // Parts of other tools that touch only their own settings, or what they can make again.
      '* config|configure (?!(rm|delete)$)*',
      '* completion|telemetry',
      'gh|glab|az|gcloud|helm|mc alias|plugin|extension|components',
      'gh|glab|gcloud auth',
      'artisan|rails|rake (?!queue|db)*:clear|db:test:*',
      'dotnet (?!ef$)*',
      'dotnet ef migrations',
      'rails destroy|d|g',
      'workspace * remove',
      'docker|podman|nerdctl build|buildx|builder|run|exec|logs|pull|cp|tag|context|compose',
      'docker-compose|podman-compose',
      'kubectl|oc logs|exec|run|label|annotate|apply|replace|patch|scale|set|taint|rollout',
      'helm repo|dependency|dep|template|upgrade|rollback|push',
      'gh pr|repo checkout|set-default|sync',
      'aws eks update-kubeconfig',
      'az account set',
      'supabase stop|update',
      'supabase db push',
      'systemctl reset-failed',
    ],
  },
]);
const PRUNES_UNNAMED_IMAGES = /^(docker|podman) image prune( -f| --force)?$/;
const CHECKS_CODE = /(^|[^a-z])test|((?<!la|at)tests?|lint(er)?|fmt|format)($|[^a-z])/;

/** Whether a destructive word is no cause for alarm in this command. */
export function isHarmless(call: Call): boolean {
  if (PRUNES_UNNAMED_IMAGES.test([call.program, ...call.args].join(' '))) return true;
  // In `kubectl -n logs delete`, the value of an option must not pass for a subcommand.
  const args = argumentsOf(call).flatMap(({ word, option }) => (option ? [] : word.text));
  return CHECKS_CODE.test(call.program) || HARMLESS.find({ ...call, args }).length > 0;
}
