/** Undefined if it throws. For reading what may be malformed or gone, where the reason makes no difference. */
export function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
