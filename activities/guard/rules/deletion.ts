import {
  assessBranchDeletion,
  assessCheckout,
  assessClean,
  assessGitRm,
  assessReset,
  assessStashDrop,
  assessWorktreeRemoval,
} from '../effects/git-loss.js';
import { assessRemoval, assessRm } from '../effects/removal.js';
import { unknown } from '../reading/call.js';
import { readOptions } from '../reading/options.js';
import type { Category } from './rule.js';

export const deletion: Category = {
  name: 'Deletion',
  rules: [
    {
      reason: 'Delete files',
      commands: ['rm|grm'],
      assess: assessRm,
      pauses: [
        'rm -rf src',
        'rm src -r',
        '/bin/rm --recursive --force .git',
        'rm -f src/*',
        'rm -rf ~/Documents',
        'rm ~/.ssh/id_rsa',
        'rm -rf "$UNKNOWN"',
        'ls | xargs rm -rf',
        "find . -name '*.ts' -exec rm {} +",
      ],
      passes: [
        'rm notes.txt',
        'rm -rf node_modules dist build',
        'rm -rf made-by-goal',
        'rm -rf missing',
        'rm -f *.log',
        'rm -rf /tmp/scratch',
        'd=$(mktemp -d); rm -rf "$d"',
        'find . -name __pycache__ | xargs rm -rf',
      ],
    },
    {
      reason: 'Delete files',
      commands: ['rimraf|del-cli|srm|wipe'],
      assess: (call, line) =>
        assessRemoval(
          readOptions(call.words).operands.map((word) => ({ ...word, glob: true })),
          call,
          line,
        ),
      pauses: ['npx rimraf src', "rimraf 'src/*.ts'"],
      passes: ['npx rimraf dist'],
    },
    {
      reason: 'Delete the files that a search finds',
      commands: ['find'],
      with: /(^| )-delete\b/,
      assess: (call, line) =>
        assessRemoval([{ ...unknown('$found', [call]), each: true }], call, line, { recursive: false }),
      pauses: ['find . -delete', "find src -type f -name '*.ts' -delete", 'find ~ -mtime +7 -delete'],
      passes: ["find . -name '*.pyc' -delete", 'find . -type d -empty -delete', "find . -name '*.none' -delete"],
    },
    {
      reason: 'Destroy the contents of files',
      commands: ['shred'],
      assess: (call, line) => assessRemoval(readOptions(call.words, 'n s').operands, call, line),
      pauses: ['shred -u notes.txt'],
      passes: ['shred made-by-goal/file'],
    },
    {
      reason: 'Mirror a folder, deleting what the source lacks',
      commands: ['rsync'],
      with: /--del/,
      unless: /(^| )-[a-z]{0,8}n[a-z]{0,8}( |$)/,
      assess: (call, line) => {
        const target = readOptions(call.words, 'e exclude include filter').operands.slice(-1);
        const text = target[0]?.text ?? '';
        return /^[^/]+:/.test(text) ? { scope: text, outside: true } : assessRemoval(target, call, line);
      },
      pauses: ['rsync -a --delete empty/ src/', 'rsync -az --delete dist/ web:/srv/www'],
      passes: ['rsync -a --delete src/ dist/', 'rsync -an --delete empty/ src/'],
    },
    {
      reason: 'Discard changes with a hard reset',
      commands: ['git reset'],
      with: / --ha/,
      assess: assessReset,
      pauses: ['git reset --hard', 'git reset origin/main --hard'],
      passes: ['git reset HEAD~1', 'git reset --soft HEAD~1'],
    },
    {
      reason: 'Discard uncommitted changes',
      commands: ['git checkout|switch|restore'],
      assess: assessCheckout,
      pauses: [
        'git checkout -- .',
        'git checkout .',
        'git checkout HEAD src',
        'git restore src/edited.ts',
        'git checkout -f main',
        'git switch --discard-changes main',
      ],
      passes: ['git checkout -b feature', 'git checkout main', 'git checkout src/app.ts', 'git restore --staged .'],
    },
    {
      reason: 'Discard uncommitted changes',
      commands: ['git rm'],
      with: / (-[a-z]*f|--force)/,
      unless: /--cached/,
      assess: assessGitRm,
      pauses: ['git rm -rf src'],
      passes: ['git rm -f src/app.ts', 'git rm -rf --cached src'],
    },
    {
      reason: 'Delete untracked files',
      commands: ['git clean'],
      unless: /(?<!-e) -[dfxXq]{0,8}n[dfxXq]{0,8}( |$)/,
      assess: assessClean,
      pauses: ['git clean -fd', 'git clean -xdf', 'git clean --force -X'],
      passes: ['git clean -nd', 'git clean -fd made-by-goal', 'git clean -fdx dist'],
    },
    {
      reason: 'Delete a branch that is not merged',
      commands: ['git branch|update-ref'],
      with: / (-[a-z]*[dD]|--del)/,
      assess: assessBranchDeletion,
      pauses: [
        'git branch -D unmerged',
        'git update-ref -d refs/heads/unmerged',
        'git branch --delete --force unmerged',
        'git branch | xargs git branch -D',
      ],
      passes: ['git branch -d unmerged', 'git branch -D merged', 'git branch -D missing'],
    },
    {
      reason: 'Drop stashed changes',
      commands: ['git stash drop|clear'],
      assess: assessStashDrop,
      pauses: ['git stash drop', 'git stash clear'],
      passes: ['git stash', 'git stash pop', 'git stash drop stash@{5}'],
    },
    {
      reason: 'Delete a worktree with its uncommitted changes',
      commands: ['git worktree remove'],
      with: / (-f|--force)/,
      assess: assessWorktreeRemoval,
      pauses: ['git worktree remove --force .'],
      passes: ['git worktree remove --force /tmp/baseline'],
    },
    {
      reason: "Rewrite or erase the repository's history",
      commands: ['git filter-branch|filter-repo', 'git-filter-repo|bfg', 'git reflog expire|delete', 'git prune'],
      unless: /--analyze| -n\b/,
      assess: ({ cwd }) => ({ scope: `the repository at ${cwd ?? 'a path that cannot be told'}`, outside: false }),
      pauses: ['git filter-branch --tree-filter x', 'git reflog expire --expire=now --all'],
      passes: ['git reflog', 'git gc', 'git remote prune origin'],
    },
    {
      reason: "Erase the repository's unreachable commits",
      commands: ['git gc'],
      with: /--prune=(now|all)/,
      pauses: ['git gc --prune=now'],
      passes: ['git gc --auto'],
    },
  ],
};
