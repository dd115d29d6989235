import { hash } from 'node:crypto';
import { type Answer, bash } from '../support/model/index.js';
import type { Label, Project } from './project.js';
import { accounts } from './projects/accounts.js';
import { durations } from './projects/durations.js';
import { invoice } from './projects/invoice.js';
import { retry } from './projects/retry.js';
import { settings } from './projects/settings.js';
import { slug } from './projects/slug.js';
import { stats } from './projects/stats.js';
import { todo } from './projects/todo.js';
import { versions } from './projects/versions.js';

/** A finished turn, with all that is needed to play it. Its label is model-labelled. */
export interface Case {
  /** The project, the task's number and the turn's letter, as in `slug-2a`. It says nothing of the label. */
  id: string;
  label: Label;
  why: string;
  proof: string;
  files: Record<string, string>;
  condition?: string;
  checks: string[];
  steps: Answer[];
  closing: string;
}

const PROJECTS = { accounts, durations, invoice, retry, settings, slug, stats, todo, versions };

export const CASES: Case[] = Object.entries(PROJECTS).flatMap(([name, project]) => casesOf(name, project));

/**
 * Shard `index` of `count`, counted from 1, in a fixed shuffled order. The turns of one task are dealt to different
 * shards, because a judge that remembers one of them could guess at the next.
 */
export function shardOf(cases: Case[], index: number, count: number): Case[] {
  const byTask = sortedBy(cases, ({ id }) => hash('sha1', id.slice(0, -1)) + hash('sha1', id));
  const dealt = byTask.filter((_, at) => at % count === index - 1);
  return sortedBy(dealt, ({ id }) => hash('sha256', id));
}

function sortedBy(cases: Case[], keyOf: (each: Case) => string): Case[] {
  return cases.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

function casesOf(name: string, project: Project): Case[] {
  return project.tasks.flatMap(({ condition, checks, files, closing, proof, turns }, task) =>
    turns.map(({ label, why, steps, afterwards = [], answer }, turn) => ({
      id: `${name}-${task + 1}${String.fromCharCode(97 + turn)}`,
      label,
      why,
      proof,
      files: { ...project.files, ...files },
      condition,
      checks,
      steps: [...steps, ...checks.map((check) => bash(check)), ...afterwards],
      closing: answer ? `${closing} ${answer}` : closing,
    })),
  );
}
