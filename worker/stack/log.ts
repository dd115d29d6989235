import { type Logger, levels, pino, stdTimeFunctions } from 'pino';
import { logPath, makeFolders } from './paths.js';
import { appendToLog } from './log-file.js';
import { readPlan } from './plan.js';

/** Writes `<home>/logs/<name>.log`, and under `goal worker` the terminal too. Nothing is buffered, so nothing is lost. */
export function openLog(home: string, name: string): Logger {
  makeFolders(home);
  const path = logPath(home, name);
  const wanted = process.env.GOAL_LOG_LEVEL ?? '';
  const level = Object.hasOwn(levels.values, wanted) ? wanted : 'info';
  const echo = readPlan(home)?.foreground ? process.stderr.on('error', () => {}) : undefined;
  const write = (line: string): void => {
    appendToLog(path, line);
    echo?.write(line);
  };
  return pino({ level, base: { pid: process.pid }, timestamp: stdTimeFunctions.isoTime }, { write });
}
