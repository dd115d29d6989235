import { some } from '../../../workflows/words.js';
import { inspect } from '../../util/inspect.js';
import { decode, encode } from './encoding.js';
import { EnvLines } from './env-lines.js';
import { otherNamesOf } from './hard-links.js';
import { withEndsOf } from './line-ends.js';
import { refusePlaceholders } from './placeholders.js';
import { load, save } from './save.js';
import type { FileAccess } from './access.js';

export interface WriteInput {
  path: string;
  content: string;
  encoding?: string;
}

/** A file that is replaced keeps its encoding, BOM, line ends, mode and hard links. */
export async function write(input: WriteInput, cwd: string, access: FileAccess): Promise<string> {
  if (input.path.endsWith('/')) throw new Error(`${input.path} names a folder. Give the path of a file.`);
  const place = access.locate(input.path, cwd, 'write');
  const pickWithheld = await access.envFileAt(place);
  const links = await otherNamesOf(place, access);
  const old = inspect(place.source) && load(place);
  const oldBytes = old ? old.bytes : Buffer.alloc(0);
  const encoding = oldBytes && access.encodingAt(place, oldBytes, input.encoding);
  if (!encoding) {
    const cause = oldBytes ? 'is binary, or UTF-16 without a BOM' : 'is too large to load';
    throw new Error(
      `${place.path} ${cause}, so its encoding and line ends cannot be kept. To replace it, delete it first.`,
    );
  }

  const before = decode(oldBytes, encoding);
  const hasBom = encoding.bom.length > 0;
  const content = withEndsOf(before, hasBom ? input.content.replace(/^\ufeff/, '') : input.content, place.path);
  const env = old && pickWithheld && new EnvLines(before, access.secrets.redact, pickWithheld);
  const { text, added } = env ? env.restore(content.text) : { text: content.text, added: [] };
  refusePlaceholders(before, text, access);
  const bytes = encode(text, encoding, before, place.path);
  save(env?.withheld.length || links.length ? { ...place, writeInPlace: true } : place, bytes, old?.stats, access);

  const kept = [encoding.name !== 'UTF-8' && 'encoding', hasBom && 'BOM', content.kept].filter(Boolean);
  return [
    `${old ? 'Replaced' : 'Created'} ${place.path} (${bytes.length} bytes).`,
    old && kept.length > 0 && `It keeps its ${kept.join(', ')}.`,
    links.length > 0 && `Its hard links changed with it: ${some(links)}.`,
    added.length > 0 && `The withheld lines of ${some(added)} were kept, at its end.`,
  ]
    .filter(Boolean)
    .join(' ');
}
