// Environment managers keep a copy of the variables that they set, so that they can undo the change.
import { unzipSync } from 'node:zlib';
import { attempt } from '../../util/inspect.js';

/** Some split their copy over several variables or use a format of their own, which no general rule would open. */
const KNOWN_COPIES =
  /^(DIRENV_DIFF|_*(MISE|RTX)_(DIFF|SESSION)|_*(DEVENV|FLOX|HERMIT|ZSH_AUTOENV|AUTOENV)_\w*(DIFF|STACK|STATE|OPS)\w*|__shadowenv_data|__varstash_\w+|__LMOD_STACK_\w+|_ModuleTable\w+|__MODULES_PUSHENV_\w+)$/i;
const MAX_UNPACKED_BYTES = 1 << 22;
const MAX_LAYERS = 2;

export function isKnownCopy(name: string): boolean {
  return KNOWN_COPIES.test(name);
}

/** The texts that a value holds in base64, hex or percent-encoding, compressed with zlib or gzip or not. */
export function unpack(value: string, layers = MAX_LAYERS): string[] {
  if (layers === 0) return [];
  const decoded = [
    ...(value.match(/[\w+/-]{16,}/g) ?? []).map((run) => Buffer.from(run, 'base64')),
    ...(value.match(/(?:[\da-f]{2}){8,}/gi) ?? []).map((run) => Buffer.from(run, 'hex')),
  ];
  // Any long path decodes as base64, to noise.
  const texts = decoded.map((bytes) => (inflated(bytes) ?? bytes).toString()).filter((text) => /[ -~]{8}/.test(text));
  if (value.includes('%')) texts.push(attempt(() => decodeURIComponent(value)) ?? '');
  return texts.flatMap((text) => [text, ...unpack(text, layers - 1)]);
}

function inflated(bytes: Buffer): Buffer | undefined {
  const isCompressed = bytes[0] === 0x78 || bytes[0] === 0x1f;
  return isCompressed ? attempt(() => unzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES })) : undefined;
}
