import { basename } from 'node:path';
import type { FilePatch } from '../../checkpoint/types.js';
import { isEnvFileName, parseEnvFile } from './env-file.js';
import { secretsInEnvFile } from './env-secrets.js';
import { placeholderFor, UNNAMED } from './placeholder.js';
import { type Redact, redactorOf } from './redact.js';
import { isKeyFileName } from './tokens.js';

/** A whole line of base64, as a hunk shows it when it starts in the middle of a private key. */
const KEY_LINE = /(?<=^[ +-])[A-Za-z\d+/]{60,}=*(?=\r?$)/gm;

/** A patch as a model or a report may show it. */
export function redactPatch({ path, text, cut }: FilePatch, redact: Redact): string {
  // A secret that the cut went through could not be recognised.
  const whole = cut ? text.slice(0, -200) + text.slice(-200).replace(/\S+$/, '') : text;
  const name = basename(path);
  if (isKeyFileName(name)) return withoutKeyLines(redact(whole));
  if (!isEnvFileName(name)) return redact(whole);

  // The patch can hold values that the workspace no longer has, such as a key that was rotated.
  const sides = [/^\+.*\n?/gm, /^-.*\n?/gm].map((other) => whole.replace(other, '').replace(/^[ +-]/gm, ''));
  const secrets = sides.flatMap((side) => secretsInEnvFile(name, parseEnvFile(side)));
  return withoutKeyLines(redact(redactorOf(secrets, new Set())(whole)));
}

function withoutKeyLines(patch: string): string {
  return patch.replace(KEY_LINE, placeholderFor(UNNAMED.privateKey));
}
