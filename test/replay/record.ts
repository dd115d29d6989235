// `npm run fixtures -- NAME` records what this build stores, into a new folder of test/fixtures.
import { existsSync, mkdirSync } from 'node:fs';
import { fixtureNamed } from './fixtures.js';
import { recordHistories } from './record-histories.js';
import { recordHome } from './record-home.js';

const [name = ''] = process.argv.slice(2);
if (!/^\w[\w.-]*$/.test(name)) refuse('Name the new folder: npm run fixtures -- format-3');
const fixture = fixtureNamed(name);
if (existsSync(fixture.folder)) refuse(`${fixture.folder} exists, and fixtures are never replaced. Give a new name.`);

mkdirSync(fixture.folder);
await recordHistories(fixture);
await recordHome(fixture);

function refuse(reason: string): never {
  console.error(reason);
  process.exit(2);
}
