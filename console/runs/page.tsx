import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { ArrowLeft, ExternalLink, Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import type { LoggedEvent, Run } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client, codeOf } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { queries, refresh, useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { ChangesOfRun } from '../panel/changes.tsx';
import { Missing } from '../shell/missing.tsx';
import { Button, buttonClass, Loaded, Notice, Page, Section } from '../ui/index.ts';
import { useAmounts } from '../usage/amounts.ts';
import { useStrings as useUsageStrings } from '../usage/strings.ts';
import { Helpers } from './helpers.tsx';
import { REFRESH_MS } from './queries.ts';
import { Duration, StatusBadge } from './status.tsx';
import { useStrings } from './strings.ts';
import { RunTimeline } from './timeline.tsx';

export default function RunPage(): ReactNode {
  const { runId = '' } = useParams({ strict: false });
  const run = useRead('runs.get', [runId], {
    refetchInterval: ({ state }) => state.data?.endedAt === null && REFRESH_MS,
  });
  if (codeOf(run.error) === 'not_found') return <Missing find={(other) => other.runs.get(runId)} />;
  return <Loaded query={run}>{(data) => <RunView key={data.id} run={data} />}</Loaded>;
}

/** The data grows as the run goes on. */
function useRunEvents({ id }: Run): UseQueryResult<LoggedEvent[]> {
  const queryKey = ['run-events', id];
  return useQuery({
    queryKey,
    structuralSharing: false,
    async queryFn({ signal }) {
      let events = queries.getQueryData<LoggedEvent[]>(queryKey) ?? [];
      for await (const event of client.runs.events(id, { after: events.at(-1)?.seq, signal })) {
        if ('seq' in event) queries.setQueryData(queryKey, (events = [...events, event]));
      }
      void refresh('runs', 'files', 'usage.ofRun');
      return events;
    },
  });
}

function RunView({ run }: { run: Run }): ReactNode {
  const t = useStrings();
  const format = useFormat();
  const events = useRunEvents(run);
  const [words, { cost }] = [useUsageStrings(), useAmounts()];
  const { data: usage } = useRead('usage.ofRun', [run.id], { refetchInterval: run.endedAt === null && REFRESH_MS });
  const facts = {
    [t.status]: <StatusBadge run={run} />,
    [t.startedBy]: `${run.memberName} · ${t.triggers[run.trigger] ?? run.trigger}`,
    [t.started]: format.dateTime(run.createdAt),
    [t.duration]: <Duration run={run} />,
    [t.steps]: run.steps,
    [t.tokens]: usage && format.number(usage.inputTokens + usage.outputTokens),
    [words.cost]: usage && cost(usage),
  };
  const back = (
    <Link to="/runs" activeOptions={{ exact: true }} className={buttonClass({ variant: 'ghost', size: 'sm' })}>
      <ArrowLeft />
      {t.runs}
    </Link>
  );
  const id = <span className="font-mono text-xs">{run.id}</span>;
  return (
    <Page
      title={run.parentRunId ? `${run.conversationTitle} · ${run.role}` : run.conversationTitle}
      description={id}
      back={back}
      actions={<Actions run={run} />}
    >
      <dl className="flex flex-wrap gap-x-10 gap-y-4">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt className="mb-1 text-xs text-faint">{name}</dt>
            <dd className="tabular-nums">{value}</dd>
          </div>
        ))}
      </dl>
      {run.error && <Notice tone={run.endedAt ? 'danger' : 'warning'}>{run.error}</Notice>}
      <Section title={t.timeline}>
        <Loaded query={events}>{(data) => <RunTimeline events={data} active={!run.endedAt} />}</Loaded>
      </Section>
      <Helpers run={run} />
      <Section title={t.files}>
        <ChangesOfRun runId={run.id} />
      </Section>
    </Page>
  );
}

function Actions({ run }: { run: Run }): ReactNode {
  const t = useStrings();
  // A helper stops and resumes with its lead.
  const canWrite = useCanWrite() && !run.parentRunId;
  const stop = useAction(() => client.runs.stop(run.id), { refresh: ['runs'] });
  const resume = useAction(() => client.runs.resume(run.id), {
    refresh: ['runs'],
    // Not awaited: that query lasts as long as the run.
    onSuccess: () => void queries.invalidateQueries({ queryKey: ['run-events', run.id] }),
  });
  return (
    <>
      {canWrite && !run.endedAt && (
        <Button icon={Square} busy={stop.isPending || run.stopping} onClick={() => stop.mutate()}>
          {t.stop}
        </Button>
      )}
      {canWrite && (run.status === 'failed' || run.status === 'stopped') && (
        <Button icon={Play} busy={resume.isPending} onClick={() => resume.mutate()}>
          {t.resume}
        </Button>
      )}
      {run.parentRunId && (
        <Link to="/runs/$runId" params={{ runId: run.parentRunId }} className={buttonClass()}>
          {t.parent}
        </Link>
      )}
      {run.temporalUrl && (
        <a href={run.temporalUrl} target="_blank" rel="noreferrer" className={buttonClass()}>
          {t.temporal}
          <ExternalLink />
        </a>
      )}
      <Link
        to="/conversations/$conversationId"
        params={{ conversationId: run.conversationId }}
        className={buttonClass({ variant: 'primary' })}
      >
        {t.openConversation}
      </Link>
    </>
  );
}
