// Brings a checkout up to date: its dependencies, then its build. It must run before either exists.
// With --rebuild, it builds even if no source has changed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BUILT_FROM = join(ROOT, 'dist', 'sources.sha256');

if (process.platform === 'win32') fail('goal runs on Linux and macOS. On Windows, use it inside WSL: `wsl --install`.');
const [major, minor] = process.versions.node.split('.').map(Number);
// Ubuntu 24.04's own Node is 18.
if (major < 20 || (major === 20 && minor < 19))
  fail(`goal needs Node 20.19 or later, and this is ${process.version}. Get one from nodejs.org, or with nvm.`);
if (!hasDependencies()) install();
const sources = hashOfSources();
if (process.argv.includes('--rebuild') || read(BUILT_FROM) !== sources) build(sources);

function hasDependencies() {
  const installed = JSON.parse(read(join(ROOT, 'node_modules', '.package-lock.json')) ?? '{}').packages ?? {};
  const wanted = Object.entries(JSON.parse(read(join(ROOT, 'package-lock.json'))).packages);
  return wanted.every(([path, { version, optional }]) => !path || optional || installed[path]?.version === version);
}

function install() {
  console.error('Installing the dependencies...');
  // A global install from a git URL passes its own settings down, which would put the bundler in the wrong place.
  const here = ['--prefix', ROOT, '--global=false', '--location=project', '--dry-run=false', '--include=dev'];
  run('npm', ['install', ...here, '--no-save', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
}

function build(sources) {
  console.error('Building...');
  rmSync(BUILT_FROM, { force: true });
  run(process.execPath, ['.ci/build.js']);
  writeFileSync(BUILT_FROM, sources);
}

function hashOfSources() {
  const { include } = JSON.parse(read(join(ROOT, 'tsconfig.json')));
  const hash = createHash('sha256');
  for (const file of [
    'package.json',
    'package-lock.json',
    'tsconfig.json',
    '.ci/build.js',
    ...include.flatMap(filesIn),
  ]) {
    hash.update(`${file}\0${read(join(ROOT, file))}\0`);
  }
  return hash.digest('hex');
}

function filesIn(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => /\.[jt]s$/.test(name));
  return names.map((name) => join(folder, name)).sort();
}

function read(path) {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}

/** All output goes to stderr: stdout belongs to the command that comes next. */
function run(program, args) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, stdio: ['ignore', 2, 2] });
  if (status !== 0) fail(`The set-up stopped: \`${[program, ...args].join(' ')}\` failed. ${error?.message ?? ''}`);
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
