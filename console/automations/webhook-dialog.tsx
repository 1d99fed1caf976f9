import type { ReactNode } from 'react';
import type { CreatedWebhook, Webhook, WebhookEvent } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { Checkbox, EditDialog, Field, Input, LITERAL } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface WebhookDialogProps {
  /** Without one, it adds. */
  webhook?: Webhook;
  onCreated?: (webhook: CreatedWebhook) => void;
  onClose: () => void;
}

export function WebhookDialog({ webhook, onCreated, onClose }: WebhookDialogProps): ReactNode {
  const t = useStrings();
  const events = Object.keys(t.webhooks.eventNames) as WebhookEvent[];
  return (
    <EditDialog
      wide
      title={webhook?.name ?? t.webhooks.add}
      saved={webhook && { name: webhook.name, url: webhook.url, events: webhook.events }}
      read={(text) => ({ name: text('name'), url: text('url'), events: events.filter(text) })}
      send={({ seen, ...body }) =>
        webhook ? client.webhooks.change(webhook.id, { ...body, seen }) : client.webhooks.create(body).then(onCreated)
      }
      onClose={onClose}
    >
      <Field label={t.name}>
        <Input name="name" required readOnly={Boolean(webhook)} defaultValue={webhook?.name} {...LITERAL} />
      </Field>
      <Field label={t.address} hint={t.webhooks.addressHint}>
        <Input name="url" type="url" required defaultValue={webhook?.url} placeholder="https://" {...LITERAL} />
      </Field>
      <fieldset className="grid grid-cols-1 gap-2 sm:grid-cols-2">
        <legend className="mb-2 font-medium">{t.webhooks.events}</legend>
        {events.map((event) => (
          <Checkbox
            key={event}
            name={event}
            label={t.webhooks.eventNames[event]}
            hint={event}
            defaultChecked={webhook?.events.includes(event)}
          />
        ))}
      </fieldset>
    </EditDialog>
  );
}
