import { paragraphs } from '../../../workflows/words.js';
import type { Instructions } from './types.js';

/** The instructions as a model is given them. */
export function render({ files, rules, skills, skipped }: Instructions): string {
  const list = (title: string, lines: string[]): string | false => lines.length > 0 && [title, ...lines].join('\n- ');
  return paragraphs(
    ...files.map(({ path, isUsers, text, isCut }) => {
      const cut = isCut ? '\n[Cut here, at the limit on instructions. Read the file for the rest.]' : '';
      return `From ${path}${isUsers ? " (the user's own, for all projects)" : ''}:\n${text}${cut}`;
    }),
    list(
      'Rules that you are given once you read or change a file that they cover:',
      rules.map(({ path, globs }) => `${path}: ${globs.join(', ')}`),
    ),
    list(
      'Skills. When one fits the work, read its file first. The paths in it start at its folder.',
      skills.map(({ name, description, path }) => `${name}: ${description} (${path})`),
    ),
    list(
      'Not loaded:',
      skipped.map(({ path, why }) => `${path}: ${why}`),
    ),
  );
}
