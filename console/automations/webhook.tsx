import { useParams } from '@tanstack/react-router';
import { Send } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Delivery } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { usePages, useRead } from '../app/queries.ts';
import { Button, Loaded, Notice, Section, ShowMore, Table, type Column } from '../ui/index.ts';
import { Controls } from './controls.tsx';
import { DetailPage, Facts } from './frame.tsx';
import { LIVE, REFRESH } from './queries.ts';
import { StatusBadge } from './status.tsx';
import { useStrings } from './strings.ts';
import { WebhookDialog } from './webhook-dialog.tsx';

export default function WebhookPage(): ReactNode {
  const t = useStrings();
  const { id } = useParams({ from: '/shell/webhooks/$id' });
  const query = useRead('webhooks.get', [id], LIVE);
  const [editing, setEditing] = useState(false);
  const test = useAction(() => client.webhooks.test(id), REFRESH);
  return (
    <DetailPage
      tab="webhooks"
      query={query}
      actions={(webhook) => (
        <>
          <Button icon={Send} busy={test.isPending} onClick={() => test.mutate()}>
            {t.webhooks.test}
          </Button>
          <Controls
            tab="webhooks"
            of={webhook}
            api={client.webhooks}
            onEdit={() => setEditing(true)}
            replaceSecret={() => client.webhooks.replaceSecret(id)}
          />
        </>
      )}
    >
      {(webhook) => (
        <>
          {webhook.notice && <Notice tone="warning">{webhook.notice}</Notice>}
          <Facts
            facts={{
              [t.status]: <StatusBadge of={{ status: webhook.status }} />,
              [t.address]: webhook.url,
              [t.webhooks.events]: webhook.events.join(', ') || t.webhooks.onlyResults,
            }}
          />
          <Deliveries id={webhook.id} />
          {editing && <WebhookDialog webhook={webhook} onClose={() => setEditing(false)} />}
        </>
      )}
    </DetailPage>
  );
}

function Deliveries({ id }: { id: string }): ReactNode {
  const [t, format] = [useStrings(), useFormat()];
  const deliveries = usePages('webhooks.deliveries', [id, {}], LIVE);
  const redeliver = useAction((deliveryId: string) => client.webhooks.redeliver(id, deliveryId), REFRESH);
  const describe = ({ attempts, nextAttemptAt }: Delivery): string => {
    const last = attempts.at(-1);
    if (!last) return '';
    const parts = [
      last.error ?? `${last.httpStatus} · ${format.duration(last.ms)}`,
      attempts.length > 1 && t.webhooks.attempts(attempts.length),
      nextAttemptAt && t.webhooks.nextAttempt(format.relative(nextAttemptAt)),
    ];
    return parts.filter(Boolean).join(' · ');
  };
  const columns: Column<Delivery>[] = [
    { header: t.time, className: 'min-w-28 sm:whitespace-nowrap', cell: ({ createdAt }) => format.dateTime(createdAt) },
    { header: t.event, cell: ({ type }) => <code className="text-xs">{type}</code> },
    { header: t.status, cell: (delivery) => <StatusBadge of={delivery} /> },
    { header: t.details, className: 'w-full min-w-40 text-faint', cell: describe },
    {
      header: t.webhooks.delivery,
      cell: (delivery) => (
        <Button variant="ghost" size="sm" onClick={() => redeliver.mutate(delivery.id)}>
          {t.webhooks.redeliver}
        </Button>
      ),
    },
  ];
  return (
    <Section title={t.webhooks.deliveries}>
      <Loaded query={deliveries} none={t.nothingYet}>
        {(rows) => <Table label={t.webhooks.deliveries} columns={columns} rows={rows} rowKey={(row) => row.id} />}
      </Loaded>
      <ShowMore query={deliveries} />
    </Section>
  );
}
