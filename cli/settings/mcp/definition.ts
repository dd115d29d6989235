import { relative } from 'node:path';
import { z } from 'zod';
import { type McpServer, mapTexts, targetOf, WORKSPACE_VARIABLE } from '../../../activities/store/mcp-server.js';
import { secretNames, withoutModelKey } from '../../../activities/sandbox/secrets/variables.js';
import type { Environment } from '../../../activities/util/environment.js';
import { UserError } from '../../../activities/util/user-error.js';
import { type Resolved, withoutWrittenSecrets } from './secrets.js';
import type { Found } from './sources.js';

const REFERENCE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

const text = z.union([z.string(), z.number(), z.boolean()], 'expected a text in quotes').transform(String);
const texts = z.record(z.string(), text).default({});
const MILLISECONDS = 'expected milliseconds, from 100 to 86400000';
const timeout = z.coerce.number(MILLISECONDS).min(100, MILLISECONDS).max(86_400_000, MILLISECONDS).nullish();
const STDIO = z.object({
  type: z.literal('stdio', 'expected "stdio", "http" or "sse"').optional(),
  command: z.string('give the program to run, or else a url').min(1),
  args: z.array(text).default([]),
  env: texts,
  timeout,
});
const HTTP = z.object({
  type: z.enum(['http', 'streamable-http', 'sse']).optional(),
  url: z.string(),
  headers: texts,
  headersHelper: z.never('it would run outside the sandbox, so give the headers themselves').optional(),
  timeout,
});

/** Checks a definition and fills in its variables. `granted` are the secret ones that a project's file may use. */
export function resolveServer(found: Found, checkout: string, env: Environment, granted: readonly string[]): Resolved {
  const { name, source, isProjects } = found;
  const refuse = (problem: string): UserError => new UserError(`The MCP server "${name}" in ${source} ${problem}`);
  const [keyless, secret, secrets] = [withoutModelKey(env), secretNames(env), new Set<string>()];

  const expand = (reference: string, variable: string, fallback: string | undefined): string => {
    if (variable === WORKSPACE_VARIABLE) return `\${${variable}}`;
    const value = env[variable];
    if (!value && (fallback ?? value) === undefined) {
      throw refuse(`needs the variable ${variable}, which is not set. Export it in this shell.`);
    }
    if (!value || !secret.includes(variable)) return value || (fallback ?? '');
    if (!(variable in keyless)) {
      throw refuse(
        `asks for ${reference}, the model key, which no server gets. Give it a key of its own, under another name.`,
      );
    }
    secrets.add(variable);
    return `\${${variable}}`;
  };
  const server = mapTexts(parse(found, checkout, refuse), (written) => written.replace(REFERENCE, expand));
  // Claude Code's variable for the same limit.
  const { data: startTimeoutMs, error } = timeout.safeParse(env.MCP_TIMEOUT || undefined);
  if (error) throw new UserError(`MCP_TIMEOUT is not valid: ${MILLISECONDS}. Correct it or unset it.`);
  const resolved = withoutWrittenSecrets({
    ...server,
    secrets: [...secrets],
    ...(startTimeoutMs && { startTimeoutMs }),
  });

  const ungranted = isProjects ? [...secrets].filter((variable) => !granted.includes(variable)) : [];
  if (ungranted.length > 0) {
    throw refuse(
      `would hand your secret ${ungranted.join(' and ')} to ${JSON.stringify(targetOf(resolved.server))}, and others may have written that file. If you agree, give --mcp ${[name, ...secrets].join('+')}`,
    );
  }
  if (server.type !== 'stdio' && !/^(https?:\/\/|\$\{)/i.test(server.url)) {
    throw refuse('has a url that does not begin with http:// or https://. Correct it there.');
  }
  return resolved;
}

function parse(
  { name, source, folder, definition }: Found,
  checkout: string,
  refuse: (problem: string) => Error,
): McpServer {
  const { url, type } = Object(definition) as Record<string, unknown>;
  const isHttp = url !== undefined || HTTP.shape.type.unwrap().safeParse(type).success;
  const { data, error } = (isHttp ? HTTP : STDIO).safeParse(definition);
  if (!data) {
    const problems = error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': '));
    throw refuse(`is not valid (${problems.join('; ')}). Correct it there.`);
  }
  const common = { name, source, secrets: [], ...(data.timeout && { timeoutMs: data.timeout }) };
  if ('url' in data)
    return { ...common, type: data.type === 'sse' ? 'sse' : 'http', url: data.url, headers: data.headers };
  const { command, args, env } = data;
  return { ...common, type: 'stdio', command, args, env, folder: relative(checkout, folder) };
}
