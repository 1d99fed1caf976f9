/** Counts a request as open until the result is disposed of, or refuses it. */
export type CountOpen = (caller: string) => Disposable;

export function limitOpenRequests(most: number, refuse: () => Error): CountOpen {
  const open = new Map<string, number>();
  return (caller) => {
    const count = open.get(caller) ?? 0;
    if (count >= most) throw refuse();
    open.set(caller, count + 1);
    return {
      [Symbol.dispose]() {
        const left = (open.get(caller) ?? 1) - 1;
        if (left > 0) open.set(caller, left);
        else open.delete(caller);
      },
    };
  };
}
