import { hostname } from 'node:os';
import type { Scenario } from '../support/scenario.js';

/** Takes this machine out of JSON text, also where Temporal has put it in base64. */
export function scrub(json: string, { stack, workspace }: Scenario): string {
  const host = new RegExp(`(?<=@|goal-)${hostname().replaceAll('.', '\\.')}\\b`, 'g');
  const plain = (text: string) =>
    text.replaceAll(workspace.path, '/project').replaceAll(stack.root, '/scratch').replace(host, 'host');
  return plain(json).replace(/(?<="data": ")[^"]*/g, (data) => btoa(plain(atob(data))));
}
