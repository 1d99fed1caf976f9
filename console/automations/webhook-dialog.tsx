import type { ReactNode } from 'react';
import type { CreatedWebhook, Webhook, WebhookEvent } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Checkbox, Field, FormDialog, Input, LITERAL, type ReadField } from '../ui/index.ts';
import { REFRESH } from './queries.ts';
import { useStrings } from './strings.ts';

interface WebhookDialogProps {
  /** Without one, it adds. */
  webhook?: Webhook;
  onCreated?: (webhook: CreatedWebhook) => void;
  onClose: () => void;
}

export function WebhookDialog({ webhook, onCreated, onClose }: WebhookDialogProps): ReactNode {
  const [t, common, { webhooks }] = [useStrings(), useCommonStrings(), useClient()];
  const events = Object.keys(t.webhooks.eventNames) as WebhookEvent[];
  const save = useAction(
    async (text: ReadField) => {
      const definition = { name: text('name'), url: text('url'), events: events.filter(text) };
      if (webhook) await webhooks.change(webhook.id, definition);
      else await webhooks.create(definition).then(onCreated);
    },
    { ...REFRESH, quiet: true },
  );
  return (
    <FormDialog
      wide
      title={webhook?.name ?? t.webhooks.add}
      action={common.save}
      onSubmit={save.mutateAsync}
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
    </FormDialog>
  );
}
