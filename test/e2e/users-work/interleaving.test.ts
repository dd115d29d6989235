import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { askUser, bash, edit, jsonOf, read, text, useSteering, write } from '../../support/steered.js';

const steered = useSteering('shared');

const SEED = Number(process.env.INTERLEAVING_SEED ?? 11);
const GOALS = Number(process.env.INTERLEAVING_GOALS ?? 1);
const FILES = ['tracked.txt', 'src/tracked.txt', 'new.txt', 'src/new.txt', 'local.ini'];

const file = fc.constantFrom(...FILES);
const modelsCall = fc.oneof(
  file.map(read),
  file.map((path) => write(path, `written over ${path}\n`)),
  file.map((path) => edit(path, 'version', 'edited')),
  file.chain((path) =>
    fc
      .constantFrom(
        `rm -f ${path}`,
        `echo model > ${path}`,
        `git checkout -- ${path}`,
        `sh -c "$(echo cp .gitignore ${path})"`,
      )
      .map(bash),
  ),
  fc
    .constantFrom(
      'git reset --hard',
      'git clean -fdx',
      'git stash -u && git stash drop',
      'git checkout . && git clean -fd',
    )
    .map(bash),
);
const usersAct = fc.oneof(
  { weight: 4, arbitrary: fc.record({ writes: file }) },
  { weight: 1, arbitrary: fc.record({ deletes: file }) },
);
const restores = fc.array(fc.constantFrom(['--turn', '0'], ['--turn', '0', '--force'], ['--undo', '--force']), {
  minLength: 1,
  maxLength: 2,
});
const step = fc.oneof(
  { weight: 5, arbitrary: fc.record({ acts: fc.array(usersAct, { maxLength: 2 }), call: modelsCall }) },
  { weight: 1, arbitrary: fc.record({ acts: fc.array(usersAct, { maxLength: 2 }), restores }) },
);
const stories = fc.sample(fc.array(step, { minLength: 24, maxLength: 24 }), { seed: SEED, numRuns: GOALS });

test.each(stories.map((steps, number) => ({ steps, number })))(
  'every version that the user wrote is in place or has a copy, in story $number',
  async ({ steps }) => {
    const user = await steered({
      files: { '.gitignore': 'local.ini\n', 'tracked.txt': 'a\n', 'src/tracked.txt': 'b\n' },
    });
    const { workspace, goal } = user;
    const contentOf = (path) => (workspace.has(path) ? workspace.read(path) : undefined);
    /** By content. One that the user themselves replaces is theirs to lose. */
    const versions = new Map<string, string>();
    let written = 0;
    const act = ({ writes, deletes }: { writes?: string; deletes?: string }) => {
      const path = writes ?? deletes;
      versions.delete(contentOf(path));
      if (deletes) return rmSync(join(workspace.path, path), { force: true });
      workspace.write({ [path]: `version ${++written}\n` });
      versions.set(contentOf(path), path);
    };

    act({ writes: 'local.ini' });
    let present;
    user.model.script = {
      work: ({ step: number }) => {
        present = steps[number - 1];
        if (!present) return text('Done.');
        if (present.restores) return askUser('Anything to put back?');
        present.acts.forEach(act);
        return present.call;
      },
    };
    await user.start('it is done', '--max-turns', '1');
    for (let answered; ; ) {
      const { pending } = await user.reach(
        (view) => view.endedAt !== null || (view.pending && view.pending.id !== answered),
      );
      if (!pending) break;
      answered = pending.id;
      // Every loss is approved, so only a copy can save the version.
      if (pending.kind === 'approval') await user.order('approve');
      else {
        for (const flags of present.restores) {
          present.acts.forEach(act);
          await goal('restore', ...flags);
        }
        await user.order('say', 'Go on.');
      }
    }

    expect(versions.size).toBeGreaterThan(3);
    const found = new Set(FILES.map(contentOf));
    for (const { id, path } of await jsonOf<{ id: string; path: string }[]>(goal('restore', '--copies', '--json'))) {
      await user.order('restore', '--copy', id);
      found.add(contentOf(path));
    }
    expect([...versions].filter(([content]) => !found.has(content))).toEqual([]);
  },
);
