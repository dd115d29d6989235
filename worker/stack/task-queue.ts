import { hostname } from 'node:os';
import { readJson, writeJson } from '../../activities/util/files.js';
import { withLock } from '../../activities/util/lock.js';
import { stackPath } from './paths.js';

/** The whole name is stored, since a laptop's host name changes with its network. */
export async function taskQueueOf(home: string): Promise<string> {
  const path = stackPath(home, 'task-queue.json');
  return readJson<string>(path) ?? withLock(`${path}.lock`, () => readJson<string>(path) ?? nameTaskQueue(path));
}

function nameTaskQueue(path: string): string {
  const name = `goal-${hostname().replace(/[^\w.-]/g, '-')}-${crypto.randomUUID().slice(0, 8)}`;
  writeJson(path, name, { flush: true });
  return name;
}
