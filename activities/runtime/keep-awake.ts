import { type ChildProcess, spawn } from 'node:child_process';
import type { Goal } from '../../workflows/state/goal.js';
import { type State, stateOf } from '../../workflows/state/status.js';
import type { Environment } from '../util/environment.js';
import { findProgram, trustedPath } from '../util/programs.js';

/** A goal that waits for another is not listed: the other one keeps the machine awake for as long as it runs. */
const NEEDS_MACHINE: State[] = ['working', 'evaluating', 'waiting'];

/** A machine that nobody has touched for hours may sleep the moment that it is let go, as between two goals. */
const LINGER_MS = 2000;

/** Keeps the machine from idle sleep while any goal runs, with one process for them all. */
export class KeepAwake {
  private readonly running = new Set<string>();
  /** A goal may have planted a program in any of these, also one that has since ended. */
  private readonly workspaces = new Set<string>();
  private isHolding = false;
  private holder: ChildProcess | undefined;
  private linger: NodeJS.Timeout | undefined;

  constructor(
    private readonly warn: (problem: string) => void,
    private readonly env: Environment = process.env,
    private readonly lingerMs = LINGER_MS,
  ) {}

  /** Takes in the latest state of these goals. */
  follow(...goals: Goal[]): void {
    for (const goal of goals) {
      this.workspaces.add(goal.settings.workspace);
      if (NEEDS_MACHINE.includes(stateOf(goal))) this.running.add(goal.id);
      else this.running.delete(goal.id);
    }
    this.settle();
  }

  forget(id: string): void {
    this.running.delete(id);
    this.settle();
  }

  private settle(): void {
    if (this.running.size > 0) {
      clearTimeout(this.linger);
      this.linger = undefined;
      if (!this.isHolding) this.hold();
    } else if (this.isHolding) this.linger ??= setTimeout(() => this.letGo(), this.lingerMs).unref();
  }

  /** A program that is missing or refuses is not tried again until all goals have stopped and one runs again. */
  private hold(): void {
    this.isHolding = true;
    const PATH = trustedPath(this.env.PATH, ...this.workspaces);
    const [name, ...args] = holderCommand();
    const warn = (cause: string): void => this.warn(`The machine may go to sleep: ${name} ${cause}.`);
    const program = findProgram(name, PATH);
    if (!program) return warn('is not on PATH');
    try {
      const holder = spawn(program, args, { env: { PATH, HOME: this.env.HOME }, stdio: ['pipe', 'ignore', 'ignore'] });
      holder.on('error', (error) => warn(`could not start (${error.message})`));
      holder.on('exit', (code, signal) => holder === this.holder && warn(`ended with ${signal ?? `exit ${code}`}`));
      this.holder = holder;
    } catch (error) {
      warn(`could not start (${String(error)})`);
    }
  }

  private letGo(): void {
    this.holder?.stdin?.destroy();
    this.holder?.kill();
    [this.isHolding, this.holder, this.linger] = [false, undefined, undefined];
  }
}

/** Each ends when this process does, even by SIGKILL: one watches its id, and the other reads a pipe from it. */
function holderCommand(): [string, ...string[]] {
  if (process.platform === 'darwin') return ['caffeinate', '-i', '-w', String(process.pid)];
  return ['systemd-inhibit', '--what=idle', '--who=goal', '--why=A goal is running', '/bin/sh', '-c', 'read -r line'];
}
