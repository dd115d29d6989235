export interface Captured {
  head: Buffer;
  /** How many bytes were let go between the head and the tail. */
  dropped: number;
  tail: Buffer;
}

interface Capture {
  add(this: void, bytes: Buffer): void;
  take(): Captured;
}

/** Keeps the first and the last `half` bytes of a stream. */
export function openCapture(half = 2 << 20): Capture {
  let head = Buffer.alloc(0);
  let ring = Buffer.alloc(0);
  let total = 0;

  const addToHead = (bytes: Buffer): number => {
    const needed = Math.min(half, total + bytes.length);
    if (needed > head.length) head = Buffer.concat([head], Math.min(half, needed * 2));
    return bytes.copy(head, total);
  };
  const addToRing = (bytes: Buffer): number => {
    if (ring.length === 0) ring = Buffer.allocUnsafe(half);
    return bytes.copy(ring, total % half);
  };

  return {
    add(bytes) {
      for (let rest = bytes; rest.length > 0; ) {
        const copied = total < half ? addToHead(rest) : addToRing(rest);
        total += copied;
        rest = rest.subarray(copied);
      }
    },
    take() {
      const dropped = Math.max(0, total - 2 * half);
      if (dropped === 0) return { head: Buffer.concat([head, ring], total), dropped, tail: Buffer.alloc(0) };
      return { head, dropped, tail: Buffer.concat([ring.subarray(total % half), ring.subarray(0, total % half)]) };
    },
  };
}
