#!/usr/bin/env node
import { readFileSync } from 'node:fs';

// The build renders the overview once: loading the parser to do so takes as long as starting Node.
if (process.argv.length === 3 && process.argv[2] === '--help') {
  console.log(readFileSync(new URL('help.txt', import.meta.url), 'utf8').trimEnd());
} else {
  await import('./run.js');
}
