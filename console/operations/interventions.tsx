import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Overview, RunSelection, StuckRun, WorkspaceLoad } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import {
  Badge,
  Button,
  ConfirmButton,
  Empty,
  List,
  ListRow,
  Notice,
  Section,
  Table,
  type Column,
} from '../ui/index.ts';
import { useStrings } from './strings.ts';

export function StuckRuns({ overview: { stuckRuns, stuckCounts } }: { overview: Overview }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const resume = useAction(() => client.operations.resumeRuns({ cause: 'restore' }), { refresh: ['operations'] });
  const columns: Column<StuckRun>[] = [
    {
      header: t.run,
      cell: ({ id, temporalUrl }) =>
        temporalUrl ? (
          <a href={temporalUrl} target="_blank" rel="noreferrer" className="text-accent hover:underline">
            {id}
          </a>
        ) : (
          id
        ),
      className: 'text-xs wrap-anywhere',
    },
    { header: t.workspace, cell: ({ workspaceName }) => workspaceName },
    { header: t.member, cell: ({ memberName }) => memberName, optional: true },
    { header: t.since, cell: ({ since }) => format.relative(since), optional: true },
  ];
  const causes = [...new Set(stuckRuns.map(({ cause }) => cause))];
  return (
    <Section title={t.stuck}>
      {causes.length === 0 && <Empty icon={CircleCheck} title={t.noneStuck} />}
      {causes.map((cause) => (
        <div key={cause} className="grid grid-cols-1 gap-2">
          <Notice
            tone="warning"
            action={
              <>
                {cause === 'restore' && (
                  <Button size="sm" busy={resume.isPending} onClick={() => resume.mutate()}>
                    {t.resumeAll}
                  </Button>
                )}
                <StopButton label={t.stopAll} count={stuckCounts[cause] ?? 0} selection={{ cause }} />
              </>
            }
          >
            {t.causes[cause]}
          </Notice>
          <Table
            label={t.causes[cause]}
            columns={columns}
            rows={stuckRuns.filter((run) => run.cause === cause)}
            rowKey={({ id }) => id}
          />
        </div>
      ))}
    </Section>
  );
}

export function Workspaces({ overview: { workspaces, databaseBytes } }: { overview: Overview }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const toggle = useAction(({ id, paused }: WorkspaceLoad) => client.operations.setPause(id, !paused), {
    refresh: ['operations', 'account.me'],
  });
  return (
    <Section title={t.workspaces} description={t.aboutWorkspaces(format.bytes(databaseBytes))}>
      <List>
        {workspaces.map((workspace) => {
          const { id, name, organizationName, paused, running, queued, snapshotBytes } = workspace;
          const detail = `${organizationName} · ${t.load(running, queued, format.bytes(snapshotBytes))}`;
          return (
            <ListRow key={id} title={name} detail={detail}>
              {paused && <Badge tone="warning">{t.paused}</Badge>}
              {running + queued > 0 && (
                <StopButton label={t.stopRuns} count={running + queued} selection={{ workspaceId: id }} />
              )}
              <Button
                size="sm"
                busy={toggle.isPending && toggle.variables.id === id}
                onClick={() => toggle.mutate(workspace)}
              >
                {paused ? t.unpause : t.pause}
              </Button>
            </ListRow>
          );
        })}
      </List>
    </Section>
  );
}

function StopButton({ label, count, selection }: { label: string; count: number; selection: RunSelection }): ReactNode {
  const t = useStrings();
  return (
    <ConfirmButton
      size="sm"
      label={label}
      title={t.stopHowMany(count)}
      description={t.aboutStopping}
      action={t.stopRuns}
      onConfirm={() => client.operations.stopRuns(selection)}
      refresh={['operations']}
    />
  );
}
