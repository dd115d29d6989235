import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { join } from 'node:path';
import {
  defaultPayloadConverter,
  type Payload,
  type PayloadCodec,
  type SerializationContext,
} from '@temporalio/common';
import { readJson, writeJson } from '../activities/system/files.js';

/**
 * Anyone who reaches Temporal can complete an activity. So what passes between a workflow and its activities is signed
 * with a key of this home, and arrives as null if the signature is wrong. The payloads stay readable.
 */
export function createSeals(home: string): PayloadCodec {
  const key = keyOf(home);
  const sealOf = ({ data }: Payload): Buffer =>
    createHmac('sha256', key)
      .update(Buffer.from(data ?? []))
      .digest();
  const isSealed = (payload: Payload): boolean => {
    const [given, right] = [payload.metadata?.seal, sealOf(payload)];
    return given?.length === right.length && timingSafeEqual(given, right);
  };
  return {
    encode: async (payloads, context) =>
      isExposed(context)
        ? payloads.map((payload) => ({ ...payload, metadata: { ...payload.metadata, seal: sealOf(payload) } }))
        : payloads,
    decode: async (payloads, context) =>
      isExposed(context)
        ? payloads.map((payload) => (isSealed(payload) ? payload : defaultPayloadConverter.toPayload(null)))
        : payloads,
  };
}

/** A local activity never leaves the worker. */
function isExposed(context: SerializationContext | undefined): boolean {
  return context?.type === 'activity' && !context.isLocal;
}

/** It outlives the worker, since histories are checked again when they are replayed. */
function keyOf(home: string): string {
  const path = join(home, 'seal-key.json');
  if (!readJson(path)) writeJson(path, randomBytes(32).toString('hex'), { flush: true });
  return readJson<string>(path) as string;
}
