import type { ReactNode } from 'react';
import type { Backlogs, Overview, ProcessState, UnsavedSandbox } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { Badge, Loaded, Notice, Section, Table, type Column } from '../ui/index.ts';
import { Chores } from './chores.tsx';
import { StuckRuns, Workspaces } from './interventions.tsx';
import { useStrings } from './strings.ts';

const BACKLOGS: (keyof Backlogs)[] = ['runs', 'tasks', 'outbox', 'snapshots'];
const LOW_DISK = 0.1;

export default function Operations(): ReactNode {
  const overview = useRead('operations.overview', [], { refetchInterval: 5000 });
  return (
    <Loaded query={overview}>
      {(loaded) => (
        <>
          <Health overview={loaded} />
          <StuckRuns overview={loaded} />
          <Unsaved sandboxes={loaded.unsavedSandboxes} />
          <Processes processes={loaded.processes} />
          <Chores processes={loaded.processes} />
          <Workspaces overview={loaded} />
        </>
      )}
    </Loaded>
  );
}

function Health({ overview: { services, backlogs, temporalUiUrl } }: { overview: Overview }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const link = temporalUiUrl && (
    <a href={temporalUiUrl} target="_blank" rel="noreferrer" className="font-medium text-accent hover:underline">
      {t.temporal}
    </a>
  );
  return (
    <Section title={t.title} description={t.about} actions={link}>
      {services.map(
        ({ name, problem }) =>
          problem && (
            <Notice key={name} tone="danger">
              {t.away(t.services[name], problem)}
            </Notice>
          ),
      )}
      <dl className="grid grid-cols-2 gap-3 md:grid-cols-4">
        {BACKLOGS.map((name) => {
          const backlog = backlogs[name];
          const age = backlog?.count ? t.oldest(format.duration(backlog.oldestSeconds * 1000)) : t.clear;
          return (
            <div key={name} className="rounded-xl border bg-raised px-4 py-3">
              <dt className="text-xs text-faint">{t.backlogs[name]}</dt>
              <dd className="text-xl font-semibold tabular-nums">{backlog ? format.number(backlog.count) : '–'}</dd>
              <dd className="text-xs text-faint">{backlog ? age : t.unknown}</dd>
            </div>
          );
        })}
      </dl>
    </Section>
  );
}

function Unsaved({ sandboxes }: { sandboxes: UnsavedSandbox[] }): ReactNode {
  const [t, format] = [useStrings().unsaved, useFormat()];
  if (sandboxes.length === 0) return null;
  const columns: Column<UnsavedSandbox>[] = [
    { header: t.sandbox, cell: ({ id }) => id, className: 'wrap-anywhere' },
    { header: t.owner, cell: ({ ownerName, workspaceName }) => [ownerName, workspaceName].filter(Boolean).join(', ') },
    { header: t.since, cell: ({ since }) => format.dateTime(since), optional: true },
    { header: t.cause, cell: ({ cause }) => t.causes[cause] },
  ];
  return (
    <Section title={t.title} description={t.about}>
      <Table label={t.title} columns={columns} rows={sandboxes} rowKey={({ id }) => id} />
    </Section>
  );
}

function Processes({ processes }: { processes: ProcessState[] }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const columns: Column<ProcessState>[] = [
    {
      header: t.process,
      cell: ({ kind, alive }) => (
        <span className="flex items-center gap-2 font-medium">
          {t.kinds[kind]}
          {!alive && <Badge tone="danger">{t.silent}</Badge>}
        </span>
      ),
    },
    { header: t.host, cell: ({ hostname }) => hostname, className: 'wrap-anywhere' },
    { header: t.version, cell: ({ version }) => version, optional: true },
    { header: t.memory, cell: ({ memoryBytes }) => format.bytes(memoryBytes), optional: true },
    {
      header: t.disk,
      cell: ({ diskFreeBytes, diskBytes }) => (
        <span className={diskFreeBytes < LOW_DISK * diskBytes ? 'font-medium text-danger' : undefined}>
          {t.free(format.bytes(diskFreeBytes), format.bytes(diskBytes))}
        </span>
      ),
    },
  ];
  return (
    <Section title={t.processes}>
      <Table label={t.processes} columns={columns} rows={processes} rowKey={({ id }) => id} />
    </Section>
  );
}
