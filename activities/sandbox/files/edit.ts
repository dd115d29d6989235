import { count, some } from '../../../workflows/words.js';
import { decodeExactly, encode } from './encoding.js';
import { cannotChange, EnvLines } from './env-lines.js';
import { otherNamesOf } from './hard-links.js';
import { replaceKeepingEnds } from './line-ends.js';
import { refusePlaceholders } from './placeholders.js';
import { LARGEST_LOADED, load, save } from './save.js';
import type { FileAccess } from './access.js';

export interface EditInput {
  path: string;
  old_text: string;
  new_text: string;
  replace_all?: boolean;
  encoding?: string;
}

const LINES_NAMED = 10;

/** Replaces exact text. Every byte outside the match stays as it was. */
export async function edit(input: EditInput, cwd: string, access: FileAccess): Promise<string> {
  if (input.old_text === '') throw new Error('old_text is empty. To create or replace a whole file, use write.');
  if (input.old_text === input.new_text)
    throw new Error('old_text and new_text are the same, so nothing would change.');
  const place = access.locate(input.path, cwd, 'write');
  const pickWithheld = await access.envFileAt(place);
  const links = await otherNamesOf(place, access);
  const { stats, bytes } = load(place);
  if (!bytes) throw new Error(`${place.path} is too large to edit here. Use a command such as sed.`);
  const encoding = access.encodingAt(place, bytes, input.encoding);
  if (!encoding)
    throw new Error(`${place.path} is a binary file, or UTF-16 without a BOM, which this tool cannot edit.`);

  const before = decodeExactly(bytes, encoding, place.path);
  // An env file is matched in its redacted form. Otherwise the model could use edits to test guesses at a secret.
  const env = pickWithheld && new EnvLines(before, access.secrets.redact, pickWithheld);
  const shown = env?.shown ?? before;
  const { old_text: oldText, new_text: newText } = input;
  // If the model writes a CR out, it means the line ends exactly as it gives them.
  const isLiteral = oldText.includes('\r');
  const content = isLiteral ? shown : shown.replaceAll('\r\n', '\n');
  const pieces = content.split(oldText);
  const matches = pieces.length - 1;
  if (matches === 0) throw new Error(`old_text was not found in ${place.path}. ${hintFor(input.old_text, content)}`);
  const overlaps = matches === 1 && content.indexOf(oldText) !== content.lastIndexOf(oldText);
  if ((matches > 1 || overlaps) && !input.replace_all) {
    throw new Error(
      `old_text occurs ${Math.max(matches, 2)} times in ${place.path}, at ${linesAt(content, oldText)}. ` +
        'Include more of the text around it to pick one, or set replace_all.',
    );
  }
  if (content.length + matches * (newText.length - oldText.length) > 2 * LARGEST_LOADED) {
    throw new Error('The result would be too large. Use a command such as sed.');
  }

  const edited = isLiteral ? pieces.join(newText) : replaceKeepingEnds(shown, oldText, newText, place.path);
  const restored = env?.restore(edited);
  if (restored?.added[0]) throw new Error(cannotChange(restored.added[0]));
  const after = restored?.text ?? edited;
  refusePlaceholders(before, after, access);
  const target = env?.withheld.length || links.length ? { ...place, writeInPlace: true } : place;
  save(target, encode(after, encoding, before, place.path), stats, access);
  const linked = links.length > 0 ? ` Its hard links changed with it: ${some(links)}.` : '';
  return `Edited ${place.path}: ${count(matches, 'replacement')}, at ${linesAt(content, oldText)}.${linked}`;
}

function hintFor(oldText: string, content: string): string {
  if (oldText.includes('[redacted ')) return 'A [redacted] label is not in the file itself: match the text beside it.';
  if (/^\d+\t/.test(oldText)) return 'Leave out the line numbers that read puts before each line.';
  const squeeze = (text: string): string => text.replace(/\s+/g, '');
  if (squeeze(content).includes(squeeze(oldText)))
    return 'It is there with other whitespace: read it and copy it exactly.';
  return 'Read the file again and copy the text exactly.';
}

function linesAt(content: string, text: string): string {
  const lines: number[] = [];
  let line = 1;
  let counted = 0;
  let at = content.indexOf(text);
  for (; at >= 0 && lines.length < LINES_NAMED; at = content.indexOf(text, at + text.length)) {
    for (; counted < at; counted++) if (content[counted] === '\n') line++;
    lines.push(line);
  }
  const distinct = [...new Set(lines)];
  return `${distinct.length === 1 ? 'line' : 'lines'} ${distinct.join(', ')}${at >= 0 ? ' and more' : ''}`;
}
