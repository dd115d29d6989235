import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { findProgram } from '../../../activities/util/programs.js';
import { ensureTemporal, findTemporal, installBubblewrap } from '../../../worker/stack/binaries.js';
import { HIDDEN_HOST, startProxy } from '../../support/network.js';
import { afterTest, newFolder, writeScript } from './scratch.js';

/** A user whose PATH has neither Temporal nor a conda, and whose downloads come from a local server. */
async function newUser({ checksum } = {}) {
  const [home, HOME, PATH, release] = [newFolder(), newFolder(), newFolder(), newFolder()];
  for (const name of ['tar', 'gzip', 'mkdir', 'cp']) symlinkSync(findProgram(name, process.env.PATH), join(PATH, name));
  writeScript(join(release, 'temporal'), 'echo released');
  const archive = execFileSync('tar', ['-cz', '-C', release, 'temporal']);
  const name = `temporal_cli_1.7.0_${process.platform}_${process.arch.replace('x64', 'amd64')}.tar.gz`;
  const files = {
    [`/v1.7.0/${name}`]: archive,
    '/v1.7.0/checksums.txt': `0  other.zip\n${checksum ?? createHash('sha256').update(archive).digest('hex')}  ${name}\n`,
  };

  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    response.statusCode = files[url] ? 200 : 404;
    response.end(files[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());

  const env = { HOME, PATH, GOAL_TEMPORAL_MIRROR: `http://127.0.0.1:${server.address().port}` };
  const said = [];
  return { home, env, requests, said, options: { env, say: (line) => said.push(line) } };
}

function giveConda({ PATH }, program) {
  writeScript(join(PATH, 'mamba'), `echo "$@" >> ${PATH}/calls; mkdir -p "$5/bin"; cp "$0" "$5/bin/${program}"`);
  return () => readFileSync(join(PATH, 'calls'), 'utf8').trim().split('\n');
}

test('the variable beats PATH, which beats the cache, and the workspace never counts', async () => {
  const { home, env } = await newUser();
  expect(findTemporal(home, env)).toBeUndefined();
  const cached = writeScript(join(env.HOME, '.cache/goal/tools/temporal/bin/temporal'), '');
  expect(findTemporal(home, env)).toBe(cached);
  const onPath = writeScript(join(env.PATH, 'temporal'), '');
  expect(findTemporal(home, env)).toBe(onPath);
  expect(findTemporal(home, env, env.PATH)).toBe(cached);
  const named = writeScript(join(home, 'mine'), '');
  expect(findTemporal(home, { ...env, GOAL_TEMPORAL_BIN: named })).toBe(named);
  expect(() => findTemporal(home, { ...env, GOAL_TEMPORAL_BIN: home })).toThrow('is not a program');
});

test('homes that need Temporal at once share one announced download', async () => {
  const { home, options, requests, said } = await newUser();
  const [path, other] = await Promise.all([ensureTemporal(home, options), ensureTemporal(newFolder(), options)]);
  expect(other).toBe(path);
  expect(execFileSync(path, { encoding: 'utf8' })).toBe('released\n');
  expect(requests).toHaveLength(2);
  expect(said).toEqual([expect.stringContaining('Downloading Temporal'), '  100%']);
});

test("the download goes through the user's proxy", async () => {
  const { home, env, options } = await newUser();
  const proxy = await startProxy('ann:word');
  const GOAL_TEMPORAL_MIRROR = env.GOAL_TEMPORAL_MIRROR.replace('127.0.0.1', HIDDEN_HOST);
  Object.assign(env, { GOAL_TEMPORAL_MIRROR, HTTP_PROXY: proxy.address });
  await expect(ensureTemporal(home, options)).rejects.toThrow(/407.*login in HTTP_PROXY/);
  Object.assign(env, { HTTP_PROXY: `http://ann:word@${proxy.address}` });
  expect(await ensureTemporal(home, options)).toBe(findTemporal(home, env));
  expect(proxy.seen).toHaveLength(2);
});

test('a download with the wrong checksum is thrown away', async () => {
  const { home, env, options } = await newUser({ checksum: 'bad' });
  await expect(ensureTemporal(home, options)).rejects.toThrow(/checksum.*should be bad.*GOAL_TEMPORAL_BIN/s);
  expect(readdirSync(join(env.HOME, '.cache/goal/tools'))).toEqual([]);
});

test('a release that is not there is reported', async () => {
  const { home, env, options } = await newUser();
  env.GOAL_TEMPORAL_MIRROR += '/elsewhere';
  await expect(ensureTemporal(home, options)).rejects.toThrow('answered 404');
});

test('a conda is preferred to a download, and uses conda-forge alone', async () => {
  const { home, env, options, requests } = await newUser();
  const calls = giveConda(env, 'temporal');
  expect(await ensureTemporal(home, options)).toBe(findTemporal(home, env));
  expect(calls()).toEqual([expect.stringMatching(/--override-channels --channel conda-forge temporalio-cli$/)]);
  expect(requests).toEqual([]);
});

test("a conda's failure is reported in its own words", async () => {
  const { home, env, options } = await newUser();
  writeScript(join(env.PATH, 'conda'), 'echo "no network" >&2; exit 1');
  await expect(ensureTemporal(home, options)).rejects.toThrow('could not be installed: no network');
});

test('bubblewrap takes Linux and a conda, and then appears in the home', async () => {
  const { home, env, options } = await newUser();
  expect(await installBubblewrap(home, options)).toBe(false);
  giveConda(env, 'bwrap');
  const isLinux = process.platform === 'linux';
  expect(await installBubblewrap(home, options)).toBe(isLinux);
  expect(findProgram('bwrap', join(home, 'tools/bubblewrap/bin')) !== undefined).toBe(isLinux);
});

test("without a conda, bubblewrap comes from apt, also when the system's lists are stale", async () => {
  const { home, env, options } = await newUser();
  writeScript(
    join(env.PATH, 'apt-get'),
    'case "$*" in -o*update) ;; -o*download*) : >bubblewrap.deb ;; *) exit 100 ;; esac',
  );
  writeScript(join(env.PATH, 'dpkg-deb'), '[ -e "$2" ] && mkdir -p "$3/usr/bin" && cp "$0" "$3/usr/bin/bwrap"');
  const isLinux = process.platform === 'linux';
  expect(await installBubblewrap(home, options)).toBe(isLinux);
  expect(findProgram('bwrap', join(home, 'tools/bubblewrap/bin')) !== undefined).toBe(isLinux);
});
