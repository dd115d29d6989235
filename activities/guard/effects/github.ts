import type { Call } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import type { Effect } from '../rules/rule.js';
import { shorten } from './wording.js';

const READS =
  /^((pr|issue|run|workflow|release|repo|label|ruleset|cache|gist|project) (view|list|ls|status|checks|diff|watch)|search \w+|status( |$))( |$)?/;
const FETCH_OPTION =
  /^(-[qvptn]+|--(all|prune|tags|no-tags|quiet|verbose|unshallow|dry-run|progress|no-recurse-submodules|(depth|deepen)(=\d+)?))$/;
const API_VALUED = 'X method f raw-field F field H header q jq t template input hostname p preview cache';

/** What `@github-read` covers: commands that print what is on GitHub, and a fetch from a remote given by name. */
export function readsGithub(call: Call): boolean {
  const { program, args, words } = call;
  if (program === 'git') {
    const [remote = 'origin', ...refs] = args.slice(1).filter((arg) => !FETCH_OPTION.test(arg));
    return args[0] === 'fetch' && /^\w[\w.-]*$/.test(remote) && refs.every((ref) => /^\w[\w./-]*$/.test(ref));
  }
  if (program !== 'gh') return false;
  if (args[0] === 'api') {
    const { writes, endpoint, files } = apiRequest(call);
    return !writes && files.length === 0 && !/^\w+:\/\/(?!api\.github\.com\/)/.test(endpoint);
  }
  const verbs = readOptions(words, 'R repo')
    .operands.slice(0, 2)
    .map(({ text }) => text)
    .join(' ');
  return READS.test(verbs) || args.join(' ') === 'auth status';
}

interface ApiRequest {
  method: string;
  endpoint: string;
  fields: string;
  /** Files that it sends. */
  files: string[];
  writes: boolean;
}

/** The request that `gh api` or `glab api` would make. */
function apiRequest({ words }: Call): ApiRequest {
  const options = readOptions(words, API_VALUED);
  const endpoint = options.operands[1]?.text ?? '';
  const given = options.values('f raw-field F field');
  const fields = given.map(({ text }) => text).join(' ');
  const attached = options.values('F field').flatMap(({ text }) => /^[^=]*=@(.*)/.exec(text)?.[1] ?? []);
  const files = [...attached, ...options.values('input').map(({ text }) => text)];
  const method =
    options.value('X method')?.replace(/^=/, '').toUpperCase() ?? (fields || files.length > 0 ? 'POST' : 'GET');
  const hidden = files.length > 0 || given.some(({ known, text }) => !known && text.startsWith('query=$'));
  const writes = endpoint === 'graphql' ? hidden || /\bmutation\b/.test(fields) : !/^(GET|HEAD)$/.test(method);
  return { method, endpoint, fields, files, writes };
}

/** An `assess` for API calls that write, and whose method, endpoint and fields match. */
export function apiWrite(subject: RegExp): (call: Call) => Effect | undefined {
  return (call) => {
    const { writes, method, endpoint, fields } = apiRequest(call);
    const matches = writes && subject.test(`${method} ${endpoint} ${fields}`.slice(0, 2000));
    return matches ? { scope: shorten(`${method} ${endpoint}`) } : undefined;
  };
}
