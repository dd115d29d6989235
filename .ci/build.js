// Bundles the sources into dist/. Loading the libraries file by file would take most of a command's time, and a third of
// the worker's start.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';

const OPTIONS = {
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  outbase: '.',
  outdir: 'dist',
  write: false,
  // Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  lineLimit: 120,
  external: [
    // These load native code or threads from their own folders.
    '@temporalio/*',
    'pino',
    'sharp',
    // These are large, and are loaded only by a goal that uses their cloud.
    '@anthropic-ai/bedrock-sdk',
    '@anthropic-ai/foundry-sdk',
    '@anthropic-ai/vertex-sdk',
    '@aws-sdk/credential-providers',
    'google-auth-library',
  ],
  // Libraries in CommonJS need it for Node's own modules.
  banner: {
    js: "import { createRequire as _createRequire } from 'node:module';\nconst require = _createRequire(import.meta.url);",
  },
};

const [commands, programs, workflows] = await Promise.all([
  // Split, so that each command loads only its own code.
  build({
    ...OPTIONS,
    entryPoints: ['cli/main.ts', 'worker/stack/supervisor-main.ts'],
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
  // Whole, so that a running worker needs no file that an upgrade takes away.
  build({
    ...OPTIONS,
    entryPoints: ['worker/main.ts', 'activities/**/*-main.ts'],
  }),
  // A worker starts a second sooner when it need not do this itself.
  bundleWorkflowCode({
    workflowsPath: resolve('workflows/index.ts'),
    payloadConverterPath: resolve('workflows/payload-converter.ts'),
    logger: new DefaultLogger('WARN'),
  }),
]);

const written = new Set();
for (const { path, text } of [...commands.outputFiles, ...programs.outputFiles]) replace(path, inAscii(text));
replace('dist/worker/workflow-bundle.js', withEmptySourceMap(workflows.code));
const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
replace('dist/worker/build.json', JSON.stringify({ version, builtAt: Date.now() }));
replace('dist/cli/help.txt', execFileSync(process.execPath, ['dist/cli/main.js', 'help']));
for (const name of readdirSync('dist', { recursive: true })) {
  if (name.endsWith('.js') && !written.has(resolve('dist', name))) rmSync(join('dist', name));
}

/** V8 keeps a script's text, at two bytes a character if one of them needs that. esbuild leaves such in patterns. */
function inAscii(code) {
  return code.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Temporal insists on a map. The real one is twice the size of the code, and a worker would hold several copies of it. */
function withEmptySourceMap(code) {
  const map = { version: 3, file: 'workflow-bundle.js', sources: [], names: [], mappings: '' };
  return code.replace(/(?<=base64,)[\w+/=]+\s*$/, btoa(JSON.stringify(map)));
}

/** A running stack may read the file at any moment. */
function replace(path, content) {
  const draft = `${path}.${process.pid}.draft`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, content, { mode: path.endsWith('cli/main.js') ? 0o755 : 0o644 });
  renameSync(draft, path);
  written.add(resolve(path));
}
