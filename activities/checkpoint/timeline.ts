import { appendFileSync, closeSync, fchmodSync, fstatSync, mkdirSync, openSync, readSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Who changed a file. It is the user while no process of the goal is alive, and uncertain between commands while one
 * that the goal left in the background lives.
 */
export type Author = 'goal' | 'user' | 'uncertain';

interface Period {
  author: Author;
  /** A time of the file system's clock, so that it can be compared with the times of files. */
  from: number;
}

export const SLOW_COMMAND_MS = 1000;

/**
 * Who could have changed the workspace, and when. It is a file with a line for each period, so that it outlives the
 * worker and other processes can read it.
 */
export class Timeline {
  readonly #periods: Period[] = [];
  #bytesRead = 0;
  /** The period in which the last saved scan was made. */
  #savedScan = 0;

  constructor(private readonly path: string) {}

  /** The number of the present period; -1 if there is none. */
  get position(): number {
    this.#readNewLines();
    return this.#periods.length - 1;
  }

  get present(): Period | undefined {
    return this.#periods[this.position];
  }

  get beganAt(): number {
    this.#readNewLines();
    return this.#periods[0]?.from ?? Infinity;
  }

  get savedScan(): number {
    this.#readNewLines();
    return this.#savedScan;
  }

  begin(author: Author, from?: number): void {
    if (this.present?.author !== author) this.#append(`${author} ${from ?? this.#now()}`);
  }

  /** Call it when no process of the goal is alive. If a crash cut a command off, its end is unknown, so its period becomes uncertain. */
  endAbandonedPeriod(): void {
    const { present } = this;
    if (present?.author === 'goal') this.begin('uncertain', present.from + 0.001);
    if (present) this.begin('user');
  }

  saveScan(position: number): void {
    if (position > this.savedScan) this.#append(`scanned ${position}`);
  }

  /** The periods from this one on. */
  since(position: number): Period[] {
    this.#readNewLines();
    return this.#periods.slice(position);
  }

  /** Whether a period of the goal's, from this one on, lasted long enough for a person to save a file in it. */
  hasSlowCommandSince(position: number): boolean {
    const isSlow = ({ author, from }: Period, at: number, periods: Period[]): boolean =>
      author === 'goal' && (periods[at + 1]?.from ?? Date.now()) - from >= SLOW_COMMAND_MS;
    return this.since(position).some(isSlow);
  }

  /** A short command can begin and end within one tick of the clock, so a time on the edge of a command is the goal's. */
  authorAt(time: number): Author {
    let [low, high] = [0, this.position + 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#periods[middle]?.from ?? 0) < time) low = middle + 1;
      else high = middle;
    }
    for (let at = low; this.#periods[at]?.from === time; at++) if (this.#periods[at]?.author === 'goal') return 'goal';
    return this.#periods[low - 1]?.author ?? 'user';
  }

  #now(): number {
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    const fd = openSync(this.path, 'a', 0o600);
    try {
      // Linux stamps a change with its precise clock only if the file's last stamp has been read.
      fstatSync(fd);
      fchmodSync(fd, 0o600);
      return fstatSync(fd).ctimeMs;
    } finally {
      closeSync(fd);
    }
  }

  /** A line that a full disk cut short lacks its semicolon, and cannot spoil the next one. */
  #append(line: string): void {
    appendFileSync(this.path, `\n${line};`, { mode: 0o600 });
  }

  #readNewLines(): void {
    const size = statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
    if (size <= this.#bytesRead) return;
    const bytes = Buffer.allocUnsafe(size - this.#bytesRead);
    const fd = openSync(this.path, 'r');
    const text = bytes.toString('latin1', 0, readSync(fd, bytes, { position: this.#bytesRead }));
    closeSync(fd);
    this.#bytesRead += text.lastIndexOf(';') + 1;
    for (const [, word, number] of text.matchAll(/^(goal|user|uncertain|scanned) ([\d.]+);/gm)) {
      if (word === 'scanned') this.#savedScan = Number(number);
      else this.#periods.push({ author: word as Author, from: Number(number) });
    }
  }
}
