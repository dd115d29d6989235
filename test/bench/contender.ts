import type { Answer, ModelOptions, Responder } from '../support/model/index.js';
import type { ModelRequest } from '../support/model/request.js';
import type { Files } from '../support/workspace.js';

/** A goal loop under measurement: ours or the peer. */
export interface Contender {
  modelOptions: ModelOptions;
  /** What a request asks for, in terms that both share. */
  roleOf(request: ModelRequest): 'work' | 'verdict' | 'other';
  shell(command: string): Answer;
  verdict(isMet: boolean): Responder;
  /** Makes a workspace. The function that it gives starts a goal there, so that only the start is timed. */
  prepare(goal: { url: string; key: string; files?: Files }): () => Promise<Started>;
  /** The processes that, with their descendants, hold all of its memory. */
  roots(): Promise<number[]>;
  dispose(): Promise<void>;
}

export interface Started {
  /** Resolves when the goal has ended as met. */
  ended(): Promise<void>;
}

export const CONDITION = 'progress.txt shows that the last turn is done';
