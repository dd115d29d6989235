import { createHash } from 'node:crypto';
import { createWriteStream, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { errorMessage } from '../../activities/util/files.js';
import { fetchFor } from '../../activities/util/network/fetch.js';
import { Unreachable } from '../../activities/util/network/unreachable.js';
import { trustedPath } from '../../activities/util/programs.js';
import type { StackOptions } from './binaries.js';

const VERSION = '1.7.0';
const RELEASES = 'https://github.com/temporalio/cli/releases/download';
const TIMEOUT_MS = 30 * 60_000;

export async function condaInstall(conda: string, name: string, folder: string, options: StackOptions): Promise<void> {
  options.say(`Installing ${name} from conda-forge with ${basename(conda)}. This happens once.`);
  const create = ['create', '--yes', '--quiet', '--prefix', folder, '--override-channels', '--channel', 'conda-forge'];
  const startedAt = Date.now();
  const progress = setInterval(
    () => options.say(`  still installing (${Math.round((Date.now() - startedAt) / 1000)} s)`),
    10_000,
  );
  await run(conda, [...create, name], options).finally(() => clearInterval(progress));
}

/** apt downloads and verifies a package for any user. If the system's lists are stale, it gets lists of its own. */
export async function unpackBubblewrap(folder: string, options: StackOptions): Promise<void> {
  options.say('Downloading bubblewrap with apt, for you alone. This happens once.');
  const work = join(folder, 'apt');
  mkdirSync(join(work, 'lists/partial'), { recursive: true });
  const own = [`Dir::State::Lists=${work}/lists`, `Dir::Cache=${work}`, 'Acquire::Languages=none'];
  const apt = (...args: string[]): Promise<void> => run('apt-get', args, options, work);
  await apt('download', 'bubblewrap').catch(async () => {
    const settings = own.flatMap((setting) => ['-o', setting]);
    await apt(...settings, 'update');
    await apt(...settings, 'download', 'bubblewrap');
  });
  const archives = readdirSync(work).filter((name) => name.endsWith('.deb'));
  await run('dpkg-deb', ['--extract', ...archives, 'files'], options, work);
  renameSync(join(work, 'files/usr/bin'), join(folder, 'bin'));
  rmSync(work, { recursive: true });
}

/** GOAL_TEMPORAL_MIRROR names another place with the layout of Temporal's releases. */
export async function downloadTemporal(folder: string, options: StackOptions): Promise<void> {
  const release = `${(options.env.GOAL_TEMPORAL_MIRROR || RELEASES).replace(/\/+$/, '')}/v${VERSION}`;
  const name = `temporal_cli_${VERSION}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
  options.say(`Downloading Temporal ${VERSION} from ${new URL(release).host}. This happens once.`);

  const checksums = await (await get(`${release}/checksums.txt`, options)).text();
  const listed = checksums.split('\n').map((line) => line.trim().split(/\s+/));
  const expected = listed.find(([, file]) => file === name)?.[0];
  if (!expected) throw new Error(`the release has no ${name}`);

  const [bin, archive] = [join(folder, 'bin'), join(folder, name)];
  mkdirSync(bin, { recursive: true });
  const actual = await save(await get(`${release}/${name}`, options), archive, options.say);
  if (actual !== expected) throw new Error(`the checksum of ${name} is ${actual}, but should be ${expected}`);
  await run('tar', ['--no-same-owner', '-xzf', archive, '-C', bin, 'temporal'], options);
  rmSync(archive);
}

async function get(url: string, { env }: StackOptions): Promise<Response> {
  const response = await fetchFor(env)(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((error: Error) => {
    if (error instanceof Unreachable) throw new Error(`${error.message}. ${error.fix}.`);
    throw new Error(`${url} cannot be reached (${errorMessage(error.cause ?? error)})`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** Gives the SHA-256 of what it saved. */
async function save(response: Response, path: string, say: StackOptions['say']): Promise<string> {
  const hash = createHash('sha256');
  const total = Number(response.headers.get('content-length')) || Number.POSITIVE_INFINITY;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    let [received, shown] = [0, 0];
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      received += chunk.length;
      const percent = 20 * Math.floor((5 * received) / total);
      if (percent > shown) say(`  ${percent}%`);
      shown = percent;
      yield chunk;
    }
  }
  await pipeline(chunks, createWriteStream(path));
  return hash.digest('hex');
}

async function run(program: string, args: string[], { env, workspace }: StackOptions, cwd = '/'): Promise<void> {
  const { failed, stderr, shortMessage } = await execa(program, args, {
    cwd,
    env: { ...env, PATH: trustedPath(env.PATH, workspace) },
    extendEnv: false,
    stdin: 'ignore',
    timeout: TIMEOUT_MS,
    reject: false,
  });
  if (failed) throw new Error(stderr.trim().split('\n').slice(-8).join('\n') || shortMessage);
}
