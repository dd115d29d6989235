import { some } from '../../../workflows/words.js';
import { inspect } from '../../util/inspect.js';
import { EnvLines } from './env-lines.js';
import { refusePlaceholders } from './placeholders.js';
import { load, save } from './save.js';
import type { FileAccess } from './access.js';

export interface WriteInput {
  path: string;
  content: string;
}

export async function write({ path, content }: WriteInput, cwd: string, access: FileAccess): Promise<string> {
  if (path.endsWith('/')) throw new Error(`${path} names a folder. Give the path of a file.`);
  const place = access.locate(path, cwd, 'write');
  const pickWithheld = await access.envFileAt(place);
  const before = inspect(place.source) && load(place);
  const env = before?.bytes && pickWithheld && new EnvLines(before.bytes, access.secrets.redact, pickWithheld);
  const { text, bytes, added } = env ? env.restore(content) : { text: content, bytes: Buffer.from(content), added: [] };
  refusePlaceholders(before?.bytes?.toString() ?? '', text, access);
  save(env?.withheld.length ? { ...place, isMountPoint: true } : place, bytes, before?.stats, access);
  const kept = added.length > 0 ? ` The withheld lines of ${some(added)} were kept, at its end.` : '';
  return `${before ? 'Replaced' : 'Created'} ${place.path} (${bytes.length} bytes).${kept}`;
}
