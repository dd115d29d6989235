import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Status } from '../support/scenario.js';

const ROOT = fileURLToPath(new URL('../fixtures', import.meta.url));

/** The files of one recording. */
export function fixtureNamed(name: string) {
  const folder = join(ROOT, name);
  return {
    name,
    folder,
    histories: join(folder, 'histories'),
    journal: join(folder, 'journal.jsonl'),
    journalWitness: join(folder, 'journal-witness.json'),
    home: join(folder, 'home.tar.gz'),
    homeWitness: join(folder, 'home-witness.json'),
  };
}

export type Fixture = ReturnType<typeof fixtureNamed>;

export const FIXTURES = readdirSync(ROOT).map(fixtureNamed);

/** What the model server saw of the goal that wrote the journal. */
export interface JournalWitness {
  requests: number;
  outputTokens: number;
  /** The last request for work, less its cache marks. */
  system: string;
  messages: unknown[];
}

/** The goals of a stored home. Each has a workspace of the same name. */
export type GoalName = 'met' | 'mid-turn' | 'waiting' | 'approval' | 'answer' | 'paused';

/** What `status --json` said of each goal just before the home was stored. */
export type HomeWitness = Record<GoalName, Status>;
