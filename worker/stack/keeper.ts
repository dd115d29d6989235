import type { ChildProcess } from 'node:child_process';
import { rmSync } from 'node:fs';
import { constants } from 'node:os';
import { errorMessage, readJson, writeJson } from '../../activities/util/files.js';
import { logPath, type Part, pidOf, stackPath } from './paths.js';
import { logSize, note } from './log-file.js';
import { type Running, track } from './processes.js';

const STEADY_AFTER_MS = 15_000;
const CRASHES_IN_A_LOOP = 3;
const MIN_INTERVAL_MS = 200;
const LONGEST_BACK_OFF_MS = 15_000;

/** Left for the command that waits for the stack, while a part dies each time that it is started. */
interface CrashLoop {
  readonly ending: string;
  /** Where the output of its last run begins. */
  readonly logOffset: number;
}

/** Keeps one part of the stack alive: the process that holds the part's lock, whoever started it, or else a new one. */
export class Keeper {
  /** Of the last process that this keeper started, once it has ended. */
  exitCode: number | undefined;
  #current: Running | undefined;
  #isChild = false;
  #startedAt = Number.NEGATIVE_INFINITY;
  #logOffset = 0;
  #crashes = 0;

  constructor(
    private readonly home: string,
    private readonly part: Part,
    private readonly start: () => ChildProcess | Promise<ChildProcess>,
    private readonly onEnd: () => void,
  ) {}

  get isCrashing(): boolean {
    return this.#crashes >= CRASHES_IN_A_LOOP;
  }

  /** Whether the part is running, without starting it. */
  isRunning(): boolean {
    if (this.#crashes > 0 && this.#isChild && this.#age() > STEADY_AFTER_MS) this.#forgetCrashes();
    if (this.#isChild || this.#current?.isAlive()) return true;
    const holder = pidOf(this.home, this.part);
    this.#current = holder ? track(this.part, holder) : undefined;
    if (holder) note(this.home, `Adopted the ${this.part}, pid ${holder}`);
    return holder !== undefined;
  }

  async revive(): Promise<void> {
    if (this.isRunning() || this.#age() < this.#backOffMs()) return;
    this.#startedAt = performance.now();
    this.#logOffset = logSize(logPath(this.home, this.part));
    try {
      this.#watch(await this.start());
    } catch (error) {
      this.#ended(1, `could not be started: ${errorMessage(error)}`, true);
    }
  }

  async stop(): Promise<void> {
    await this.#current?.stop();
  }

  #watch(child: ChildProcess): void {
    child.on('error', (error) => this.#ended(1, `could not be started: ${error.message}`, true));
    if (!child.pid) return;
    this.#current = track(this.part, child.pid);
    this.#isChild = true;
    note(this.home, `Started the ${this.part}, pid ${child.pid}`);
    child.on('exit', (code, signal) => {
      if (!signal) return this.#ended(code ?? 1, `exited with code ${code}`, code !== 0);
      // Being killed by a signal does not count towards a crash loop.
      this.#ended(128 + constants.signals[signal], `was ended by ${signal}`, !['SIGKILL', 'SIGTERM'].includes(signal));
    });
  }

  #ended(exitCode: number, ending: string, crashed: boolean): void {
    this.#isChild = false;
    this.exitCode = exitCode;
    this.onEnd();
    note(this.home, `The ${this.part} ${ending}`);
    if (!crashed) return this.#forgetCrashes();
    this.#crashes++;
    if (!this.isCrashing) return;
    try {
      writeJson(crashLoopPath(this.home, this.part), { ending, logOffset: this.#logOffset } satisfies CrashLoop);
    } catch (error) {
      note(this.home, errorMessage(error));
    }
  }

  #forgetCrashes(): void {
    this.#crashes = 0;
    forgetCrashLoop(this.home, this.part);
  }

  #age(): number {
    return performance.now() - this.#startedAt;
  }

  #backOffMs(): number {
    if (!this.isCrashing) return MIN_INTERVAL_MS;
    return Math.min(1000 * 2 ** (this.#crashes - CRASHES_IN_A_LOOP), LONGEST_BACK_OFF_MS);
  }
}

export function readCrashLoop(home: string, part: Part): CrashLoop | undefined {
  return readJson<CrashLoop>(crashLoopPath(home, part));
}

export function forgetCrashLoop(home: string, part: Part): void {
  rmSync(crashLoopPath(home, part), { force: true });
}

function crashLoopPath(home: string, part: Part): string {
  return stackPath(home, `${part}.crashing.json`);
}
