import { absolute, type Call } from '../reading/call.js';
import type { Line } from '../reading/line.js';
import { readOptions } from '../reading/options.js';
import { findManifest } from '../reading/package-scripts.js';
import type { Effect } from '../rules/rule.js';
import { hostOf, isLocal } from './hosts.js';
import { shorten } from './wording.js';

/** Which npm package would go to which registry. */
export function assessNpmPublish(call: Call, { disk }: Line): Effect | undefined {
  const options = readOptions(call.words, 'registry tag access otp prefix w workspace C dir cwd F filter');
  const registry = options.value('registry');
  if (registry && isLocal(hostOf(registry))) return undefined;
  const chosen =
    options.operands.slice(1).find(({ text }) => text !== 'publish')?.text ?? options.value('w workspace F filter');
  const { name, version } = findManifest(absolute(call.cwd, options.value('prefix C dir cwd') ?? '.'), disk) ?? {};
  const own =
    typeof name === 'string' && typeof version === 'string' ? `${name}@${version}` : 'the package in this folder';
  const what = options.has('r recursive workspaces') ? 'every package of the workspace' : (chosen ?? own);
  return { scope: shorten(`${what} to ${registry ?? 'its registry'}`), outside: true };
}
