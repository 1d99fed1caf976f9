import { ChartColumn, Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { UsageQuery, UsageReport } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin, useIsOrganizationAdmin } from '../app/session.tsx';
import { Button, Field, Input, Loaded, Section, Select, Table, type Column } from '../ui/index.ts';
import { useAmounts } from './amounts.ts';
import { Budgets } from './budgets.tsx';
import { Chart } from './chart.tsx';
import { Prices } from './prices.tsx';
import { useStrings } from './strings.ts';

export default function Usage(): ReactNode {
  const t = useStrings();
  const rights = { member: true, workspace: useIsAdmin(), organization: useIsOrganizationAdmin() };
  const [query, setQuery] = useState<UsageQuery>(() => {
    const to = new Date().toISOString().slice(0, 10);
    return { scope: rights.workspace ? 'workspace' : 'member', by: 'model', from: `${to.slice(0, 7)}-01`, to };
  });
  const report = useRead('usage.report', [query]);
  const download = useAction(() => saveFile(client.usage.export(query), 'usage.csv'));
  const bind = (name: keyof UsageQuery) => ({
    value: query[name] ?? '',
    onChange: ({ target }: { target: { value: string } }) => setQuery({ ...query, [name]: target.value || undefined }),
  });
  const scopes = (['member', 'workspace', 'organization'] as const).filter((scope) => rights[scope]);
  const exporting = (
    <Button icon={Download} busy={download.isPending} onClick={() => download.mutate()}>
      {t.export}
    </Button>
  );
  const models = query.by === 'model' ? (report.data?.groups.map(({ key }) => key) ?? []) : [];
  return (
    <>
      <Section title={t.title} description={t.about} actions={exporting}>
        <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
          <Field label={t.scope}>
            <Select {...bind('scope')} options={t.scopes} values={scopes} />
          </Field>
          <Field label={t.by}>
            <Select {...bind('by')} options={t.groups} />
          </Field>
          <Field label={t.from}>
            <Input type="date" {...bind('from')} />
          </Field>
          <Field label={t.to}>
            <Input type="date" {...bind('to')} />
          </Field>
        </div>
        <Loaded query={report} isEmpty={({ total }) => total.calls === 0} icon={ChartColumn} none={t.none}>
          {(data) => <Report report={data} by={query.by} />}
        </Loaded>
      </Section>
      <Budgets rights={rights} />
      <Prices used={models} editable={rights.organization} />
    </>
  );
}

function Report({ report, by }: { report: UsageReport; by: UsageQuery['by'] }): ReactNode {
  const [t, { number }, { cost, cacheHits }] = [useStrings(), useFormat(), useAmounts()];
  const { total } = report;
  const facts = {
    [t.cost]: cost(total),
    [t.tokens]: number(total.inputTokens + total.outputTokens),
    [t.calls]: number(total.calls),
    [t.cacheHits]: cacheHits(total),
  };
  const columns: Column<UsageReport['groups'][number]>[] = [
    { header: t.groups[by], cell: ({ name }) => name },
    { header: t.calls, cell: ({ calls }) => number(calls), optional: true },
    { header: t.input, cell: ({ inputTokens }) => number(inputTokens), optional: true },
    { header: t.output, cell: ({ outputTokens }) => number(outputTokens), optional: true },
    { header: t.cacheHits, cell: cacheHits },
    { header: t.cost, cell: cost },
  ];
  return (
    <>
      <dl className="flex flex-wrap gap-x-10 gap-y-4">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt className="text-xs text-faint">{name}</dt>
            <dd className="text-xl font-semibold tabular-nums">{value}</dd>
          </div>
        ))}
      </dl>
      <Chart report={report} />
      <Table label={t.title} columns={columns} rows={report.groups} rowKey={({ key }) => key} />
    </>
  );
}
