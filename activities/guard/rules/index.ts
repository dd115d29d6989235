import { publishing } from './publishing.js';
import type { Category } from './rule.js';

export const CATEGORIES: Category[] = [publishing];
