import { relative } from 'node:path';
import { type Instructions, LIMIT_BYTES } from '../../activities/sandbox/instructions/types.js';
import { isWithin } from '../../activities/util/files.js';
import { some } from '../../workflows/words.js';
import { visible } from './visible.js';

/** What `start` shows of the instructions. A path in the workspace starts at the workspace. */
export interface InstructionsSummary {
  limitBytes: number;
  files: { path: string; bytes: number; loadedBytes: number; cut: boolean }[];
  rules: { path: string; paths: string[] }[];
  skills: { name: string; path: string }[];
  skipped: { path: string; why: string }[];
}

export function summaryOf({ files, rules, skills, skipped }: Instructions, workspace: string): InstructionsSummary {
  const short = (path: string): string => (isWithin(workspace, path) ? relative(workspace, path) : path);
  return {
    limitBytes: LIMIT_BYTES,
    files: files.map(({ path, bytes, text, isCut }) => ({
      path: short(path),
      bytes,
      loadedBytes: Buffer.byteLength(text),
      cut: isCut,
    })),
    rules: rules.map(({ path, globs }) => ({ path: short(path), paths: globs })),
    skills: skills.map(({ name, path }) => ({ name, path: short(path) })),
    skipped: skipped.map(({ path, why }) => ({ path: short(path), why })),
  };
}

export function loadedText({ files, rules, skills }: InstructionsSummary): string {
  const list = (title: string, names: string[]): string => (names.length > 0 ? title + some(names, 20) : '');
  const lines = [
    list(
      '',
      files.map(({ path }) => path),
    ),
    list(
      'when their paths are touched: ',
      rules.map(({ path }) => path),
    ),
    list(
      'skills: ',
      skills.map(({ name }) => name),
    ),
  ];
  return visible(lines.filter(Boolean).join('\n'));
}

export function instructionWarnings({ files, skipped, limitBytes }: InstructionsSummary): string[] {
  const cuts = files
    .filter(({ cut }) => cut)
    .map(
      ({ path, bytes, loadedBytes }) =>
        `${path} was cut to ${loadedBytes} of its ${bytes} bytes: instructions are limited to ${limitBytes / 1024} KiB in all.`,
    );
  return [...cuts, ...skipped.map(({ path, why }) => `${path} was not loaded: ${why}.`)].map((line) => visible(line));
}
