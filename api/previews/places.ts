import { Refusal } from '../../core/platform/errors.ts';

/** Counts a request as open until the result is disposed of, or refuses it. */
export type HoldPlace = (memberId: string) => Disposable;

/** Apart from the API's count, so that a page cannot lock its viewer out of the console. There is no limit on the rate. */
export function createPlaces(most: number): HoldPlace {
  const open = new Map<string, number>();
  return (memberId) => {
    const count = open.get(memberId) ?? 0;
    if (count >= most)
      throw new Refusal('rate_limited', `Your previews have ${most} requests and sockets open, which is the limit.`);
    open.set(memberId, count + 1);
    return {
      [Symbol.dispose]() {
        const left = (open.get(memberId) ?? 1) - 1;
        if (left > 0) open.set(memberId, left);
        else open.delete(memberId);
      },
    };
  };
}
