import { DefaultPayloadConverter, type Payload } from '@temporalio/common';

/** The default converter throws on a payload that it cannot decode, so one stray signal would wedge the workflow. */
class ForgivingConverter extends DefaultPayloadConverter {
  override fromPayload<T>(payload: Payload): T {
    try {
      return super.fromPayload(payload);
    } catch {
      return undefined as T;
    }
  }
}

export const payloadConverter = new ForgivingConverter();
