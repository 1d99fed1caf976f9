import { Clock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunPause } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useMe } from '../app/session.tsx';
import { useStrings as useModelStrings } from '../models/strings.ts';
import { Button, Logo, Notice } from '../ui/index.ts';
import { useAmounts } from '../usage/amounts.ts';
import { useStrings as useUsageStrings } from '../usage/strings.ts';
import { useChat } from './context.ts';
import { Bubble } from './entries/bubble.tsx';
import { findEntry, isWaiting, type ActiveRun, type Timeline } from './log/timeline.ts';
import { useStrings } from './strings.ts';

/** The sign of life below the last entry. Screen readers hear when it starts and ends, and not each piece of text. */
export function Activity({ timeline }: { timeline: Timeline }): ReactNode {
  const t = useStrings();
  const [models, usage, { usedOfAllowed }] = [useModelStrings(), useUsageStrings(), useAmounts()];
  const { run } = timeline;
  const progress = findEntry(timeline, 'reply')?.draft?.progress.trim().split('\n').at(-1);
  return (
    <>
      {run?.retrying && (
        <Notice tone="warning" className="mt-3">
          {run.retrying.error} {run.retrying.fallback ? models.goingOn(run.retrying.fallback) : t.retrying}
        </Notice>
      )}
      {run?.paused && <Paused run={run} reason={run.paused} />}
      {run?.nearlySpent && !isWaiting(timeline) && (
        <Notice tone="warning" className="mt-3">
          {usage.warning} {usage.holders[run.nearlySpent.scope]}: {usedOfAllowed(run.nearlySpent)}
        </Notice>
      )}
      <p role="status" className={run ? 'mt-2 flex h-8 items-center gap-2 text-faint' : 'sr-only'}>
        {run && <Logo className="size-4 animate-breathe" />}
        {run ? progress || (isWaiting(timeline) ? t.paused : t.working) : timeline.lastSeq > 0 && t.finished}
      </p>
    </>
  );
}

function Paused({ run, reason }: { run: ActiveRun; reason: RunPause }): ReactNode {
  const t = useStrings();
  const { member } = useMe();
  const resume = useAction(() => client.runs.resume(run.id));
  const button = (
    <Button size="sm" busy={resume.isPending} onClick={() => resume.mutate()}>
      {t.resume}
    </Button>
  );
  return (
    <Notice tone="warning" className="mt-3" action={reason === 'restore' && run.memberId === member.id && button}>
      {t.pausedFor[reason]}
    </Notice>
  );
}

export function Queue({ timeline: { queued, run } }: { timeline: Timeline }): ReactNode {
  // One that has joined the active run could only be withdrawn by stopping that.
  return queued.map((waiting) => (
    <Waiting key={waiting.messageId} waiting={waiting} joined={waiting.runId === run?.id} />
  ));
}

function Waiting({ waiting, joined }: { waiting: Timeline['queued'][number]; joined: boolean }): ReactNode {
  const t = useStrings();
  const { readOnly } = useChat();
  const { member } = useMe();
  const withdraw = useAction(() => client.runs.stop(waiting.runId));
  return (
    <Bubble message={waiting} pending>
      <span className="flex h-7 items-center gap-1.5 px-1 text-xs text-faint">
        <Clock className="size-3.5" />
        {t.waiting}
      </span>
      {!readOnly && !joined && waiting.memberId === member.id && (
        <Button size="sm" variant="ghost" busy={withdraw.isPending} onClick={() => withdraw.mutate()}>
          {t.withdraw}
        </Button>
      )}
    </Bubble>
  );
}
