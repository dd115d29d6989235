import { inspect } from '../system/inspect.js';
import { load, save } from './save.js';
import type { View } from './view.js';

export interface WriteInput {
  path: string;
  content: string;
}

export function write({ path, content }: WriteInput, cwd: string, view: View): string {
  if (path.endsWith('/')) throw new Error(`${path} names a folder. Give the path of a file.`);
  const place = view.locate(path, cwd, 'write');
  const before = inspect(place.source) && load(place);
  if (before?.bytes) refuseLostSecret(before.bytes.toString(), content, view);
  const bytes = Buffer.from(content);
  save(place, bytes, before?.stats, view);
  return `${before ? 'Replaced' : 'Created'} ${place.path} (${bytes.length} bytes).`;
}

/** The model reads a label where the file has a secret. Writing that back would destroy the secret. */
function refuseLostSecret(before: string, after: string, { redact }: View): void {
  const labels = new Set(after.match(/\[redacted \w+\]/g));
  const asRead = labels.size > 0 ? redact(before) : '';
  const lost = [...labels].find((label) => asRead.includes(label) && !before.includes(label));
  if (lost)
    throw new Error(`${lost} stands for a secret in this file, which this would destroy. Edit around it instead.`);
}
