import { some } from '../../workflows/words.js';
import type { ChangedFile } from '../checkpoint/types.js';
import { quoted } from '../util/excerpts.js';
import { textOf } from './conversation.js';
import type { Entry, ImageBlock, Ran } from './entries.js';
import { imagesIn } from './image-store.js';

export interface PastCommand extends Ran {
  number: number;
  turn: number;
  /** As the working model saw it. */
  output: string;
  images: ImageBlock[];
  endedAt: number;
  /** When the next call that could change a file began. */
  followedAt?: number;
}

const KEPT_COMMANDS = 120;
const KEPT_PROOFS = 8;
const KEPT_OUTSIDE = 50;
/** Files are stamped by the kernel's coarse clock, which can lag ours by a tick. */
const CLOCK_TICK_MS = 4;
const STARTS_BACKGROUND = /[^&>|]&(?![&>])|\b(nohup|setsid|daemon)/;
const NAMES_TMP = /\/tmp\b|TMPDIR|mktemp/;
const KEPT_CHANGES = 40;
const BEFORE_A_WAIT = 'the model waited after it ran, and things may have changed meanwhile';

/** The commands that can still be evidence, and what has happened since they ran. */
export class CommandLog {
  recent: PastCommand[] = [];
  /** Those that proved a criterion in an earlier turn. */
  proofs: PastCommand[] = [];
  outside: string[] = [];
  /** Why the model's background processes were ended, until it has been told. */
  lostBackgroundTo: 'restart' | 'checks' | undefined;
  /** The goal has ended since the model used its /tmp, and the model has not been told that this emptied it. */
  hasLostTmp = false;
  /** Why each MCP server whose last start failed did so. */
  readonly serverFaults = new Map<string, string>();
  /** The MCP servers that have been started again since the model last called them. */
  readonly restartedServers = new Set<string>();
  /** How many of the model's commands have come to their end. */
  total = 0;
  private hasUsedTmp = false;
  private filesChangedAt = 0;
  private lastChanged: ChangedFile[] = [];
  private outdated = { upTo: 0, why: '' };

  take(entry: Entry, turn: number): void {
    if (entry.type === 'call') {
      const last = this.recent.at(-1);
      if (last && entry.role === 'work') last.followedAt ??= entry.at;
      if (entry.role === 'work') this.hasUsedTmp ||= NAMES_TMP.test(entry.what);
      if (entry.tool === 'wait') this.outdate(BEFORE_A_WAIT);
      if (entry.outside) this.outside = [...this.outside, entry.what].slice(-KEPT_OUTSIDE);
    } else if (entry.type === 'message') {
      if (entry.afterInterval) this.outdate(BEFORE_A_WAIT);
    } else if (entry.type === 'result' && entry.ran && entry.role === 'work') {
      const shown = { output: textOf(entry.content), images: imagesIn(entry.content) };
      this.recent.push({ ...entry.ran, ...shown, number: ++this.total, turn, endedAt: entry.at });
      this.hasUsedTmp ||= NAMES_TMP.test(shown.output);
      this.restartedServers.delete(entry.ran.server ?? '');
      if (this.recent.length > KEPT_COMMANDS) this.recent.shift();
    } else if (entry.type === 'mcp_start' && entry.role === 'work') {
      if (entry.fault === undefined) this.serverFaults.delete(entry.server);
      else this.serverFaults.set(entry.server, entry.fault);
      if (this.recent.some(({ server }) => server === entry.server)) this.restartedServers.add(entry.server);
    } else if (entry.type === 'shell' || (entry.type === 'rerun' && entry.cause === 'stale_process')) {
      const hadSome = this.recent.some(({ command, server }) => !server && STARTS_BACKGROUND.test(command));
      if (hadSome) this.lostBackgroundTo = entry.type === 'shell' ? 'restart' : 'checks';
    } else if (entry.type === 'request' && entry.role === 'work') {
      this.lostBackgroundTo = undefined;
      this.hasLostTmp = false;
    } else if (
      entry.type === 'ended' ||
      (entry.type === 'action' && ['clear', 'replace'].includes(entry.action.kind))
    ) {
      // A goal that is cleared while no worker runs gets no `ended` entry.
      this.hasLostTmp = this.hasUsedTmp;
    } else if (entry.type === 'verify') {
      this.outdate('it ran back then, and only the checks were run again');
    } else if (entry.type === 'users_changes') {
      this.outdate(changedAfter(entry.paths));
    } else if (entry.type === 'checkpoint') {
      this.filesChangedAt = Math.max(this.filesChangedAt, entry.checkpoint.changedAt ?? 0);
      this.lastChanged = [...(entry.checkpoint.lastChanged ?? []), ...this.lastChanged].slice(0, KEPT_CHANGES);
    } else if (entry.type === 'evaluation') {
      const proving = new Set(entry.ruling.criteria.flatMap(({ met, evidence }) => (met ? evidence : [])));
      const proofs = entry.cited.flatMap(({ id, command }) => (proving.has(id) && this.find(command)) || []);
      this.proofs = [...this.proofs.filter((proof) => !proofs.includes(proof)), ...proofs].slice(-KEPT_PROOFS);
    }
  }

  find(number: number | undefined): PastCommand | undefined {
    return [...this.recent, ...this.proofs].find((command) => command.number === number);
  }

  /** Makes every result so far stale. */
  private outdate(why: string): void {
    this.outdated = { upTo: this.total, why };
  }

  /** Why a result no longer shows how things stand; undefined if it does. */
  staleness({ number, endedAt, followedAt = Infinity }: PastCommand): string | undefined {
    if (number <= this.outdated.upTo) return this.outdated.why;
    const isLater = (time: number): boolean => time >= endedAt + 1 || time + CLOCK_TICK_MS > followedAt;
    if (!isLater(this.filesChangedAt)) return undefined;
    return changedAfter(this.lastChanged.filter(({ at }) => isLater(at)).map(({ path }) => path));
  }

  /** Whether files have changed since the end of the command that was running at this time. */
  hasChangesSinceCommandAt(time: number): boolean {
    const [oldest] = this.recent;
    const isForgotten = oldest !== undefined && oldest.number > 1 && time < oldest.endedAt;
    const endedAt = isForgotten ? time : this.recent.find((command) => command.endedAt >= time)?.endedAt;
    return this.filesChangedAt >= (endedAt ?? time) + 1;
  }
}

function changedAfter(paths: readonly string[]): string {
  return `${
    some(
      [...new Set(paths)].map((path) => quoted(path, 80)),
      3,
    ) || 'files'
  } changed after it ran`;
}
