import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Objects } from './objects.js';
import { publish } from './publish.js';

/** `preciousObjects` stops `git gc`, which would write deltas that we cannot read, and prune our notes. */
const CONFIG = '[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\npreciousObjects = true\n';

/** Makes the folder one that git accepts. HEAD comes last, so that a half-made one is finished the next time. */
export async function prepareFolder(objects: Objects): Promise<void> {
  const { folder } = objects;
  if (existsSync(join(folder, 'HEAD'))) return;
  for (const name of ['objects', 'refs']) await mkdir(join(folder, name), { recursive: true, mode: 0o700 });
  await publish(folder, 'config', CONFIG);
  await publish(folder, 'HEAD', 'ref: refs/heads/none\n', { once: true });
}
