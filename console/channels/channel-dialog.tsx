import { useState, type ReactNode } from 'react';
import type { Channel, ChannelLanguage, ChannelPlatform, SetChannelInput } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { useClient } from '../app/client.tsx';
import { useCommonStrings } from '../app/strings.ts';
import { Disclosure, Field, FormDialog, Input, Segments, Select, type ReadField } from '../ui/index.ts';
import { CHANNELS } from './queries.ts';
import { SetupSteps } from './steps.tsx';
import { PLATFORM_NAMES, useStrings } from './strings.ts';

interface ChannelDialogProps {
  /** Without one, it adds. */
  channel?: Channel;
  existing?: Channel[];
  onClose: () => void;
}

const PLACEHOLDERS = { botToken: 'xoxb-…', appToken: 'xapp-…', appId: 'cli_…', appSecret: '' };

export function ChannelDialog({ channel, existing = [], onClose }: ChannelDialogProps): ReactNode {
  const [t, common, client] = [useStrings(), useCommonStrings(), useClient()];
  const [platform, setPlatform] = useState<ChannelPlatform>(channel?.platform ?? 'slack');
  const [url, setUrl] = useState(channel?.url ?? '');
  const fields = platform === 'slack' ? (['botToken', 'appToken'] as const) : (['appId', 'appSecret'] as const);
  const keeps = channel && url === (channel.url ?? '');
  const save = useAction(
    async (text: ReadField) => {
      const name = channel?.name ?? text('name').trim();
      if (existing.some((other) => other.name === name)) throw new Error(t.taken);
      const credentials = Object.fromEntries(fields.map((field) => [field, text(field) || undefined]));
      const settings = {
        url: url || undefined,
        language: text('language') as ChannelLanguage,
        enabled: channel?.enabled,
      };
      await client.channels.set(name, { platform, ...settings, ...credentials } as SetChannelInput);
    },
    { refresh: [CHANNELS], quiet: true },
  );

  return (
    <FormDialog
      wide
      title={channel ? t.edit(channel.name) : t.add}
      action={common.save}
      onSubmit={save.mutateAsync}
      onClose={onClose}
    >
      {!channel && <Segments label={t.platform} options={PLATFORM_NAMES} value={platform} onChange={setPlatform} />}
      <Disclosure summary={t.steps} open={!channel}>
        <SetupSteps platform={platform} />
      </Disclosure>
      <div key={platform} className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        {fields.map((field) => (
          <Field key={field} label={t.fields[field]} hint={keeps && t.keep}>
            <Input
              name={field}
              type={field === 'appId' ? 'text' : 'password'}
              required={!keeps}
              autoComplete="new-password"
              placeholder={PLACEHOLDERS[field]}
            />
          </Field>
        ))}
        {!channel && (
          <Field label={t.name} hint={t.nameHint}>
            <Input name="name" required defaultValue={platform} spellCheck={false} autoComplete="off" />
          </Field>
        )}
        <Field label={t.language}>
          <Select name="language" defaultValue={channel?.language ?? (platform === 'feishu' ? 'zh' : 'en')}>
            <option value="en">English</option>
            <option value="zh">中文</option>
          </Select>
        </Field>
      </div>
      <Disclosure summary={t.advanced} open={Boolean(channel?.url)}>
        <Field label={t.address} hint={t.addressHint}>
          <Input type="url" value={url} onChange={(event) => setUrl(event.target.value)} />
        </Field>
      </Disclosure>
    </FormDialog>
  );
}
