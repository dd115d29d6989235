import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import { textOf } from '../../../activities/journal/conversation.js';
import type { Entry } from '../../../activities/journal/entries.js';
import { sum } from '../../bench/figures.js';
import { processesWith } from '../../support/processes.js';
import { type FaultGoal, TURNS } from './fault-goal.js';
import { entriesOf, folderOf } from './parts.js';

/** Checks all that must hold of an ended goal, however often its stack was killed. */
export async function audit(goal: FaultGoal, kills: number): Promise<void> {
  const { scenario, id, marker } = goal;
  const entries = <Type extends Entry['type']>(type: Type) => entriesOf(scenario.stack, id, type);
  const { bills, requests } = scenario.model;
  const status = await scenario.status(id);

  const everyTurn = Array.from({ length: TURNS }, (_, index) => index + 1);
  const opened = entries('message').flatMap(({ turn }) => turn ?? []);
  expect(status).toMatchObject({ state: 'met', turns: TURNS });
  expect(opened).toEqual(opened.toSorted((a, b) => a - b));
  expect(entries('turn_end').map(({ turn }) => turn)).toEqual(everyTurn);
  // A verdict that was recorded but not reported is recorded again, from the same reply.
  expect([...new Set(entries('evaluation').map(({ evaluation }) => evaluation.turn))]).toEqual(everyTurn);
  expect(entries('reply').map(({ stop }) => stop)).toContain('summary');

  const ran = readFileSync(join(status.workspace, 'ran.txt'), 'utf8').trimEnd().split('\n');
  const begun = entries('call').flatMap(({ role, what }) => (role === 'work' ? tagIn(what) : []));
  const finished = entries('result').flatMap((result) =>
    result.role === 'work' && result.ran ? tagIn(result.ran.command) : [],
  );
  const unknown = entries('result').filter(
    ({ role, content }) => role === 'work' && textOf(content).includes('outcome is unknown'),
  );
  expect([repeatsIn(ran), repeatsIn(begun)]).toEqual([[], []]);
  expect(begun).toEqual(expect.arrayContaining(ran));
  expect(ran).toEqual(expect.arrayContaining(finished));
  expect(finished.length + unknown.length).toBe(begun.length);

  for (const { content, charge } of entries('reply')) {
    const number = Number(tagIn(JSON.stringify(content)).replace('bill-', ''));
    const bill = bills[number]!;
    expect({ lastBought: goal.asked.slice(0, bills.length).lastIndexOf(goal.asked[number]!), ...charge }).toMatchObject(
      {
        lastBought: number,
        inputTokens: bill.input,
        cacheWriteTokens: bill.cacheWrite5m + bill.cacheWrite1h,
        cacheReadTokens: bill.cacheRead,
        outputTokens: bill.output,
      },
    );
  }

  // A request is in the journal before it is sent, so a kill can leave one there that the server never saw.
  const charges = [...entries('reply'), ...entries('failure')].map(({ charge }) => charge);
  const booked = status.usage.work.requests! + status.usage.evaluator.requests! + status.usage.audit.requests!;
  expect(charges.length).toBe(entries('request').length);
  expect(status.usage.costUsd).toBeCloseTo(sum(charges.map(({ costUsd }) => costUsd)), 9);
  expect(booked).toBeGreaterThanOrEqual(requests.length);
  expect(booked - entries('reply').length).toBeLessThanOrEqual(kills);

  if (goal.next) {
    await goal.next.scenario.until('met', { id: goal.next.id });
    expect(entriesOf(scenario.stack, goal.next.id, 'request')[0]?.at).toBeGreaterThanOrEqual(entries('ended')[0]!.at);
    expect(scenario.workspace.git('show', `${String(status.branch)}:ran.txt`)).toBe(ran.join('\n'));
  }
  expect(processesWith(marker)).toEqual([]);
  expect(folderOf(scenario.stack, id).readCaller()).toBeUndefined();
}

const tagIn = (text: string) => /bill-\d+/.exec(text)![0];

const repeatsIn = (items: string[]) => items.filter((item, index) => items.indexOf(item) !== index);
