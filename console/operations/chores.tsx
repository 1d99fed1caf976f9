import { useState, type ReactNode } from 'react';
import type { ChoreState, ProcessState } from '../../client/index.ts';
import { useFormat } from '../app/format.ts';
import { Badge, Button, Section, Table, type Column } from '../ui/index.ts';
import { useStrings } from './strings.ts';

type Row = ChoreState & { process: ProcessState };

export function Chores({ processes }: { processes: ProcessState[] }): ReactNode {
  const [{ chores: t, ...shared }, format] = [useStrings(), useFormat()];
  const [showsAll, setShowsAll] = useState(false);
  const all = processes.flatMap((process) => process.chores.map((chore) => ({ ...chore, process })));
  const rows = all.filter(({ failing }) => showsAll || failing);
  const columns: Column<Row>[] = [
    {
      header: t.chore,
      cell: ({ name, failing }) => (
        <span className="flex items-center gap-2 font-medium">
          {name}
          {failing && <Badge tone="danger">{t.failing}</Badge>}
        </span>
      ),
    },
    {
      header: shared.process,
      cell: ({ process }) => `${shared.kinds[process.kind]}, ${process.hostname}`,
      optional: true,
    },
    {
      header: t.runs,
      cell: ({ wakeOn, seconds }) => (wakeOn.length > 0 ? t.onChanges : t.every(format.duration(seconds * 1000))),
      optional: true,
    },
    { header: t.lastRun, cell: ({ lastRunAt }) => lastRunAt && format.dateTime(lastRunAt) },
    {
      header: t.lastError,
      cell: ({ lastError }) => lastError && `${format.dateTime(lastError.at)}: ${lastError.message}`,
      className: 'wrap-anywhere',
    },
  ];
  const toggle = <Button onClick={() => setShowsAll(!showsAll)}>{showsAll ? t.showFailing : t.showAll}</Button>;
  const summary = t.summary(all.filter(({ failing }) => failing).length, all.length);
  return (
    <Section title={t.title} description={summary} actions={toggle}>
      {rows.length > 0 && (
        <Table label={t.title} columns={columns} rows={rows} rowKey={({ process, name }) => process.id + name} />
      )}
    </Section>
  );
}
