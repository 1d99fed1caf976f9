import { useState, type ReactNode } from 'react';
import type { Channel, ChannelLanguage, ChannelPlatform, SetChannelInput } from '../../client/index.ts';
import { editablePart } from '../../contracts/channel-setup.ts';
import { client } from '../app/client.ts';
import { Disclosure, EditDialog, Field, Input, Segments, Select, type ReadField } from '../ui/index.ts';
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
  const t = useStrings();
  const [platform, setPlatform] = useState<ChannelPlatform>(channel?.platform ?? 'slack');
  const [url, setUrl] = useState(channel?.url ?? '');
  const fields = platform === 'slack' ? (['botToken', 'appToken'] as const) : (['appId', 'appSecret'] as const);
  const keeps = channel && url === (channel.url ?? '');
  function read(text: ReadField): SetChannelInput & { name: string } {
    const name = channel?.name ?? text('name').trim();
    if (existing.some((other) => other.name === name)) throw new Error(t.taken);
    const credentials = Object.fromEntries(fields.map((field) => [field, text(field) || undefined]));
    const language = text('language') as ChannelLanguage;
    return { name, platform, url: url || undefined, language, enabled: channel?.enabled, ...credentials };
  }
  return (
    <EditDialog
      wide
      title={channel ? t.edit(channel.name) : t.add}
      saved={channel && editablePart(channel)}
      read={read}
      send={({ name, ...body }) => client.channels.set(name, body)}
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
          <Select
            name="language"
            defaultValue={channel?.language ?? (platform === 'feishu' ? 'zh' : 'en')}
            options={{ en: 'English', zh: '中文' }}
          />
        </Field>
      </div>
      <Disclosure summary={t.advanced} open={Boolean(channel?.url)}>
        <Field label={t.address} hint={t.addressHint}>
          <Input type="url" value={url} onChange={(event) => setUrl(event.target.value)} />
        </Field>
      </Disclosure>
    </EditDialog>
  );
}
