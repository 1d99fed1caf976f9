import { CircleStop, Play, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../../app/action.ts';
import { client } from '../../app/client.ts';
import { Button, Notice } from '../../ui/index.ts';
import { useBusy, useChat } from '../context.ts';
import type { EndingEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { useRetry } from './actions.tsx';

export function Ending({ entry: { event, ask }, last }: { entry: EndingEntry; last: boolean }): ReactNode {
  const t = useStrings();
  const [{ readOnly }, busy] = [useChat(), useBusy()];
  const retry = useRetry(ask);
  const resume = useAction(() => client.runs.resume(event.runId));
  return (
    <div className="my-2 grid grid-cols-1 gap-2">
      {event.type === 'run.failed' ? (
        <Notice tone="danger">{event.error}</Notice>
      ) : (
        <p className="flex items-center gap-2 text-faint">
          <CircleStop />
          {t.stopped}
        </p>
      )}
      {last && !busy && !readOnly && (
        <div className="flex gap-2">
          <Button size="sm" icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
            {t.resume}
          </Button>
          {retry && (
            <Button size="sm" variant="ghost" icon={RotateCcw} busy={retry.isPending} onClick={() => retry.mutate({})}>
              {t.retry}
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
