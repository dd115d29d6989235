export default function tearDown() {
  return globalThis.sharedStack.dispose();
}
