import { useNavigate } from '@tanstack/react-router';
import { Webhook } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { CreatedWebhook } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin } from '../app/session.tsx';
import { Empty, List, ListRow, Loaded } from '../ui/index.ts';
import { SecretDialog } from './controls.tsx';
import { ListPage, NameLink } from './frame.tsx';
import { LIVE } from './queries.ts';
import { RowBadges } from './status.tsx';
import { useStrings } from './strings.ts';
import { WebhookDialog } from './webhook-dialog.tsx';

export default function WebhooksPage(): ReactNode {
  const [t, navigate] = [useStrings().webhooks, useNavigate()];
  const webhooks = useRead('webhooks.list', [], LIVE);
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<CreatedWebhook>();
  const empty = (
    <Empty icon={Webhook} title={t.none}>
      {t.noneAbout}
    </Empty>
  );
  return (
    <ListPage tab="webhooks" onAdd={useIsAdmin() ? () => setAdding(true) : undefined}>
      <Loaded query={webhooks} empty={empty}>
        {(all) => (
          <List>
            {all.map((webhook) => (
              <ListRow
                key={webhook.id}
                title={<NameLink tab="webhooks" of={webhook} />}
                detail={`${new URL(webhook.url).host} · ${webhook.events.join(', ') || t.onlyResults}`}
              >
                <RowBadges of={webhook} />
              </ListRow>
            ))}
          </List>
        )}
      </Loaded>
      {adding && <WebhookDialog onCreated={setCreated} onClose={() => setAdding(false)} />}
      {created && !adding && (
        <SecretDialog
          secret={created.secret}
          onClose={() => void navigate({ to: '/webhooks/$id', params: { id: created.id } })}
        />
      )}
    </ListPage>
  );
}
