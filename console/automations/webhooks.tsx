import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { useIsAdmin } from '../app/session.tsx';
import { ListPage } from './frame.tsx';
import { LIVE } from './queries.ts';
import { useStrings } from './strings.ts';
import { WebhookDialog } from './webhook-dialog.tsx';

export default function WebhooksPage(): ReactNode {
  const t = useStrings().webhooks;
  const webhooks = useRead('webhooks.list', [], LIVE);
  return (
    <ListPage
      tab="webhooks"
      query={webhooks}
      detail={({ url, events }) => [new URL(url).host, events.join(', ') || t.onlyResults]}
      canAdd={useIsAdmin()}
      AddDialog={WebhookDialog}
    />
  );
}
