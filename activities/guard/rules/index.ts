import { data } from './data.js';
import { deletion } from './deletion.js';
import { destructive } from './destructive.js';
import { exposure } from './exposure.js';
import { infrastructure } from './infrastructure.js';
import { messages } from './messages.js';
import { money } from './money.js';
import { publishing } from './publishing.js';
import { repository } from './repository.js';
import type { Category } from './rule.js';
import { system } from './system.js';

/** A command that falls into several is filed under the first. */
export const CATEGORIES: Category[] = [
  exposure,
  money,
  messages,
  publishing,
  repository,
  deletion,
  data,
  infrastructure,
  system,
  destructive,
];
