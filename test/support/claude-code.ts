import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { OLDEST_VERSION } from '../../activities/model/claude-code/find.js';
import { type Body, blocksOf } from './model/prompt.js';
import type { ScenarioOptions } from './scenario.js';

const CACHE = fileURLToPath(new URL('../../node_modules/.cache/goal', import.meta.url));
const INSTALL = join(CACHE, `claude-code-${OLDEST_VERSION}`);

export const PLAN_TOKEN = 'sk-ant-oat01-scripted-0123456789abcdef';

/** What a scenario needs to be a user with Claude Code, a plan and no key. The tests' own copy is installed on first use. */
export async function withClaudeCode(): Promise<ScenarioOptions> {
  if (!existsSync(INSTALL)) await install();
  return {
    env: {
      PATH: [join(INSTALL, 'node_modules/.bin'), process.execPath.replace(/\/[^/]*$/, ''), process.env.PATH].join(
        delimiter,
      ),
      GOAL_AGENT: 'claude',
      ANTHROPIC_API_KEY: undefined,
      CLAUDE_CODE_OAUTH_TOKEN: PLAN_TOKEN,
      // Whatever is not meant for the scripted server goes to a closed port.
      HTTPS_PROXY: 'http://127.0.0.1:9',
      NO_PROXY: '127.0.0.1',
    },
    model: { rewrite: withoutAttribution },
  };
}

/** Its first system block is a billing header, which the API does not read as prompt. */
export function withoutAttribution(body: Body): Body {
  const system = blocksOf(body.system).filter((block) => block.type === 'text');
  return { ...body, system: system.filter(({ text }) => !text.startsWith('x-anthropic-billing-header')) };
}

/** Another test file may be doing the same. */
async function install(): Promise<void> {
  mkdirSync(CACHE, { recursive: true });
  const draft = mkdtempSync(`${INSTALL}-`);
  try {
    await execa('npm', [
      'install',
      '--prefix',
      draft,
      '--no-audit',
      '--no-fund',
      `@anthropic-ai/claude-code@${OLDEST_VERSION}`,
    ]);
    if (!existsSync(INSTALL)) renameSync(draft, INSTALL);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
