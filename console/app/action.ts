import { replaceEqualDeep, useMutation, type UseMutationResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { toast } from 'sonner';
import { refresh, type Stale } from './queries.ts';
import { currentGesture, DOUBLE_TAP } from './second-taps.ts';

interface ActionOptions<Input, Result> {
  /** What to read again afterwards. */
  refresh?: Stale[];
  /** Shown in a toast on success. */
  done?: string;
  onSuccess?: (result: Result, input: Input) => unknown;
  /** The caller shows `error` itself, so no toast does. */
  quiet?: boolean;
}

type Action<Input, Result> = UseMutationResult<Result, Error, Input>;

/**
 * A change on the server. A failure is shown in a toast, in the server's words. A second press, while the first is under
 * way or just done, joins the first.
 */
export function useAction<Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  { refresh: stale = [], done, onSuccess, quiet }: ActionOptions<Input, Result> = {},
): Action<Input, Result> {
  const mutation = useMutation({
    mutationFn: (input: Input) => run(input),
    async onSuccess(result, input) {
      await onSuccess?.(result, input);
      await refresh(...stale);
      if (done) toast(done);
    },
    onError(error) {
      if (!quiet) toast.error(error.message);
    },
  });

  const start = mutation.mutateAsync;
  const once = useMemo(() => joinRepeats<Input, Result>(start), [start]);
  return { ...mutation, ...once };
}

function joinRepeats<Input, Result>(
  start: Action<Input, Result>['mutateAsync'],
): Pick<Action<Input, Result>, 'mutate' | 'mutateAsync'> {
  let last: { input: unknown; gesture: object; result: Promise<Result> } | undefined;
  const mutateAsync: typeof start = (...args) => {
    const [[input], gesture] = [args, currentGesture()];
    if (last?.gesture === gesture && isSame(last.input, input)) return last.result;
    const act = (last = { input, gesture, result: start(...args) });
    function forget(): void {
      if (last === act) last = undefined;
    }
    // A failure may be tried again at once.
    void Promise.all([act.result, new Promise((over) => setTimeout(over, DOUBLE_TAP.ms))]).then(forget, forget);
    return act.result;
  };
  return { mutateAsync, mutate: (...args) => void mutateAsync(...args) };
}

/** A function, such as the reader of a form, is made anew for each press. */
function isSame(one: unknown, other: unknown): boolean {
  return (typeof one === 'function' && typeof other === 'function') || replaceEqualDeep(one, other) === one;
}
