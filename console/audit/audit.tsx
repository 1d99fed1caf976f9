import { keepPreviousData } from '@tanstack/react-query';
import { Download, ScrollText } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { AuditEntry, AuditExportQuery, AuditFilter } from '../../client/index.ts';
import { stringifyExact } from '../../contracts/exact-json.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { useFormat } from '../app/format.ts';
import { usePages } from '../app/queries.ts';
import { Button, Dialog, Loaded, Section, ShowMore, Table, type Column } from '../ui/index.ts';
import { Filters } from './filters.tsx';
import { useStrings } from './strings.ts';

export default function Audit(): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const [filter, setFilter] = useState<Partial<AuditFilter>>({});
  const [opened, setOpened] = useState<AuditEntry>();
  const entries = usePages('audit.list', [filter], {
    placeholderData: keepPreviousData,
  });
  const download = useAction((kind: AuditExportQuery['format']) =>
    saveFile(client.audit.export({ ...filter, format: kind }), `audit.${kind}`),
  );
  const exports = (['csv', 'jsonl'] as const).map((kind) => (
    <Button
      key={kind}
      icon={Download}
      busy={download.isPending && download.variables === kind}
      onClick={() => download.mutate(kind)}
    >
      {t.export(kind.toUpperCase())}
    </Button>
  ));
  const columns: Column<AuditEntry>[] = [
    {
      header: t.time,
      cell: ({ createdAt }) => format.dateTime(createdAt),
      className: 'text-xs text-soft md:whitespace-nowrap',
    },
    {
      header: t.action,
      cell: (entry) => (
        <button type="button" className="font-medium text-accent hover:underline" onClick={() => setOpened(entry)}>
          {entry.action}
        </button>
      ),
    },
    { header: t.person, cell: ({ userName }) => userName ?? 'Perdure', optional: true },
    { header: t.target, cell: ({ target }) => target, className: 'text-xs wrap-anywhere' },
  ];

  return (
    <Section title={t.title} description={t.about} actions={exports}>
      <Filters onChange={(change) => setFilter({ ...filter, ...change })} />
      <Loaded query={entries} icon={ScrollText} none={t.none}>
        {(rows) => <Table label={t.title} columns={columns} rows={rows} rowKey={({ id }) => id} />}
      </Loaded>
      <ShowMore query={entries} />
      {opened && <Details entry={opened} onClose={() => setOpened(undefined)} />}
    </Section>
  );
}

function Details({ entry, onClose }: { entry: AuditEntry; onClose: () => void }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const { action, createdAt, userName, target, runId, details } = entry;
  const facts = {
    [t.time]: format.dateTime(createdAt),
    [t.person]: userName,
    [t.target]: target,
    [t.run]: runId,
    ...details,
  };
  return (
    <Dialog title={action} wide onClose={onClose}>
      <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-2">
        {Object.entries(facts)
          .filter(([, value]) => value !== null)
          .map(([name, value]) => (
            <div key={name} className="contents">
              <dt className="text-faint">{name}</dt>
              <dd className="whitespace-pre-wrap wrap-anywhere">
                {typeof value === 'string' ? value : <code>{stringifyExact(value, 2)}</code>}
              </dd>
            </div>
          ))}
      </dl>
    </Dialog>
  );
}
