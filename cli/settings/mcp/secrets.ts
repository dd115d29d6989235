import { createHash } from 'node:crypto';
import { isSecretName, isSettingName } from '../../../activities/sandbox/secrets/names.js';
import { secretParts } from '../../../activities/sandbox/secrets/secret.js';
import { typedSecrets } from '../../../activities/sandbox/secrets/typed.js';
import { isPath, isStock, looksRandom } from '../../../activities/sandbox/secrets/values.js';
import { type McpServer, mapTexts } from '../../../activities/store/mcp-server.js';

export interface Resolved {
  server: McpServer;
  /** Variables to add to the caller's. Their names mark them as secret, so they are withheld and redacted like any other. */
  variables: Record<string, string>;
}

const MIN_LENGTH = 4;
const REFERENCE = /(\$\{\w+\})/;

/** Settings outlive a goal and the caller's variables do not, so each secret that is written out becomes a variable. */
export function withoutWrittenSecrets(server: McpServer): Resolved {
  const variables: Record<string, string> = {};
  const id = createHash('sha256').update(server.name).digest('hex').slice(0, 6).toUpperCase();
  // An option's name can be what gives the next argument away.
  const typed = server.type === 'stdio' ? typedSecrets(server.args.join(' ')).map(({ text }) => text) : [];

  const hide = (text: string, secret: string): string => {
    if (!text.split(REFERENCE).some((piece, at) => at % 2 === 0 && piece.includes(secret))) return text;
    const name = `GOAL_MCP_${id}_SECRET_${Object.keys(variables).length + 1}`;
    variables[name] = secret;
    const replaced = (piece: string, at: number): string => (at % 2 ? piece : piece.replaceAll(secret, `\${${name}}`));
    return text.split(REFERENCE).map(replaced).join('');
  };
  const hidden = mapTexts(server, (text, key) =>
    [...typed, ...secretsIn(text, key)]
      .filter((secret) => secret.length >= MIN_LENGTH && !isStock(secret))
      .sort((a, b) => b.length - a.length)
      .reduce(hide, text),
  );
  return { server: { ...hidden, secrets: [...server.secrets, ...Object.keys(variables)] }, variables };
}

function secretsIn(text: string, key = ''): string[] {
  if (isPath(text) || text.startsWith('/')) return [];
  const isNamedSecret = isSecretName(key) && !isSettingName(key);
  return [
    ...(isNamedSecret ? [text.replace(/^(bearer|basic|token) +/i, '')] : []),
    ...secretParts(text),
    ...typedSecrets(text).map((secret) => secret.text),
    // Some services put the key in the address, or in a header with an ordinary name.
    ...(text.match(/[\w+-]{20,}=*/g) ?? []).filter((run) => looksRandom(run) || /^[\da-f-]{32,}$/i.test(run)),
  ];
}
