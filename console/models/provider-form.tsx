import { useState, type ReactNode } from 'react';
import type { AddedModelProvider, ProviderPreset, WireFormat } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useStrings as useAuthStrings } from '../auth/strings.ts';
import { Button, Checkbox, Field, Form, Input, Notice, Select, toast, type ReadField } from '../ui/index.ts';
import { CredentialFields, readCredentials } from './credentials.tsx';
import { useStrings } from './strings.ts';

export const FORMAT_NAMES: Record<WireFormat, string> = {
  chat: 'Chat Completions',
  responses: 'Responses',
  messages: 'Messages',
};
const OTHER: ProviderPreset = { name: '', title: '', format: 'chat', baseUrl: '' };

const REGIONS = { bedrock: 'us-east-1', vertex: 'global' };

interface Props {
  onAdded: (provider: AddedModelProvider) => unknown;
  /** Whether making it the default is ticked at first. */
  use?: boolean;
  className?: string;
}

export function ProviderForm({ onAdded, use, className }: Props): ReactNode {
  const [t, words] = [useAuthStrings(), useStrings()];
  const { data: presets = [] } = useRead('models.presets');
  const [chosen, setChosen] = useState(OTHER);
  const { baseUrl, format, cloud } = chosen;
  const connect = useAction(
    async (text: ReadField) => {
      const [region, project] = [text('region').trim(), text('project').trim() || undefined];
      const added = await client.models.addProvider({
        ...(cloud
          ? { cloud: { name: cloud, region, ...(project && { project }) }, baseUrl: text('gateway') || undefined }
          : { baseUrl, format }),
        ...readCredentials(text),
        model: text('model') || undefined,
        use: text('use') !== '',
      });
      if (!added.calledTool) toast.error(words.noTools(added.models[0]?.name ?? added.name));
      return added;
    },
    { quiet: true, done: t.connected, refresh: ['models'] },
  );
  return (
    <Form onSubmit={(text) => connect.mutate(text, { onSuccess: onAdded })} className={className}>
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label={t.provider}>
          <Select
            value={chosen.name}
            onChoose={(next) => setChosen(presets.find(({ name }) => name === next) ?? OTHER)}
          >
            {[...presets, OTHER].map(({ name, title }) => (
              <option key={name} value={name}>
                {title || t.otherProvider}
              </option>
            ))}
          </Select>
        </Field>
        {cloud ? (
          <Field label={words.region}>
            <Input key={cloud} name="region" required defaultValue={REGIONS[cloud]} spellCheck={false} />
          </Field>
        ) : (
          <Field label={words.format}>
            <Select value={format} onChoose={(next) => setChosen({ ...chosen, format: next })} options={FORMAT_NAMES} />
          </Field>
        )}
      </div>
      {!cloud && (
        <Field label={t.address}>
          <Input
            type="url"
            required
            placeholder="https://…/v1"
            value={baseUrl}
            onChange={({ target }) => setChosen({ ...chosen, baseUrl: target.value })}
          />
        </Field>
      )}
      <CredentialFields
        key={cloud}
        cloud={cloud}
        keyLabel={t.key}
        hint={cloud ? words.encrypted : t.keyHint}
        required={!!cloud}
      />
      {cloud === 'vertex' && (
        <Field label={words.project} hint={words.projectHint}>
          <Input name="project" autoComplete="off" spellCheck={false} />
        </Field>
      )}
      {cloud && (
        <Field label={t.address} hint={words.gatewayHint}>
          <Input name="gateway" type="url" autoComplete="off" />
        </Field>
      )}
      <Field label={t.model} hint={chosen.model ? undefined : t.modelHint}>
        <Input key={chosen.name} name="model" defaultValue={chosen.model} autoComplete="off" spellCheck={false} />
      </Field>
      <Checkbox name="use" defaultChecked={use} label={words.use} hint={words.useHint} />
      {connect.error && <Notice tone="danger">{connect.error.message}</Notice>}
      <Button type="submit" variant="primary" busy={connect.isPending} className="justify-self-start">
        {t.connect}
      </Button>
    </Form>
  );
}
