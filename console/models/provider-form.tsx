import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { ProviderPreset, WireFormat } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useStrings as useDoorwayStrings } from '../doorways/strings.ts';
import { Button, Field, Form, Input, Notice, Options, Select, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';

export const FORMAT_NAMES: Record<WireFormat, string> = {
  chat: 'Chat Completions',
  responses: 'Responses',
  messages: 'Messages',
};
const OTHER: ProviderPreset = { name: '', title: '', format: 'chat', baseUrl: '' };

export function ProviderForm({ onAdded, className }: { onAdded: () => unknown; className?: string }): ReactNode {
  const [t, words, client] = [useDoorwayStrings(), useStrings(), useClient()];
  const { data: presets = [] } = useQuery({ queryKey: ['model-presets'], queryFn: () => client.models.presets() });
  const [chosen, setChosen] = useState(OTHER);
  const { baseUrl, format } = chosen;
  const connect = useAction(
    (text: ReadField) =>
      client.models.addProvider({
        baseUrl,
        format,
        apiKey: text('key') || undefined,
        model: text('model') || undefined,
      }),
    { quiet: true, done: t.connected, refresh: [['model']] },
  );
  return (
    <Form onSubmit={(text) => connect.mutate(text, { onSuccess: onAdded })} className={className}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.provider}>
          <Select
            value={chosen.name}
            onChange={({ target }) => setChosen(presets.find(({ name }) => name === target.value) ?? OTHER)}
          >
            {[...presets, OTHER].map(({ name, title }) => (
              <option key={name} value={name}>
                {title || t.otherProvider}
              </option>
            ))}
          </Select>
        </Field>
        <Field label={words.format}>
          <Select
            value={format}
            onChange={({ target }) => setChosen({ ...chosen, format: target.value as WireFormat })}
          >
            <Options names={FORMAT_NAMES} />
          </Select>
        </Field>
      </div>
      <Field label={t.address}>
        <Input
          type="url"
          required
          placeholder="https://…/v1"
          value={baseUrl}
          onChange={({ target }) => setChosen({ ...chosen, baseUrl: target.value })}
        />
      </Field>
      <Field label={t.key} hint={t.keyHint}>
        {/* Not `off`, which browsers ignore: they would fill in the console's own password. */}
        <Input name="key" type="password" autoComplete="new-password" />
      </Field>
      <Field label={t.model} hint={t.modelHint}>
        <Input name="model" autoComplete="off" spellCheck={false} />
      </Field>
      {connect.error && <Notice tone="danger">{connect.error.message}</Notice>}
      <Button type="submit" variant="primary" busy={connect.isPending} className="justify-self-start">
        {t.connect}
      </Button>
    </Form>
  );
}
