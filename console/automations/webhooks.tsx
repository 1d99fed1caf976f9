import { useNavigate } from '@tanstack/react-router';
import { useState, type ReactNode } from 'react';
import type { CreatedWebhook } from '../../client/index.ts';
import { useRead } from '../app/queries.ts';
import { useIsAdmin } from '../app/session.tsx';
import { SecretDialog } from './controls.tsx';
import { ListPage } from './frame.tsx';
import { LIVE } from './queries.ts';
import { useStrings } from './strings.ts';
import { WebhookDialog } from './webhook-dialog.tsx';

export default function WebhooksPage(): ReactNode {
  const [t, navigate] = [useStrings().webhooks, useNavigate()];
  const webhooks = useRead('webhooks.list', [], LIVE);
  const [adding, setAdding] = useState(false);
  const [created, setCreated] = useState<CreatedWebhook>();
  return (
    <ListPage
      tab="webhooks"
      query={webhooks}
      detail={({ url, events }) => [new URL(url).host, events.join(', ') || t.onlyResults]}
      onAdd={useIsAdmin() ? () => setAdding(true) : undefined}
    >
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
