import { MessagesSquare, Pencil, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Channel, SetChannelInput } from '../../client/index.ts';
import { editablePart } from '../../contracts/channel-setup.ts';
import { client } from '../app/client.ts';
import { useRead } from '../app/queries.ts';
import { useSave } from '../app/save.ts';
import { useIsAdmin } from '../app/session.tsx';
import { Badge, DeleteButton, DialogButton, IconButton, Loaded, Notice, Section, Switch } from '../ui/index.ts';
import { ChannelDialog } from './channel-dialog.tsx';
import { OtherLinks, OwnLink } from './links.tsx';
import { PLATFORM_NAMES, useStrings } from './strings.ts';

const TONES = { connecting: 'neutral', connected: 'success', failed: 'danger', disabled: 'neutral' } as const;

export default function ChannelsPage(): ReactNode {
  const [t, isAdmin, channels] = [useStrings(), useIsAdmin(), useRead('channels.list', [], { refetchInterval: 2000 })];
  const add = (
    <DialogButton
      icon={Plus}
      label={t.add}
      dialog={(close) => <ChannelDialog existing={channels.data} onClose={close} />}
    />
  );
  return (
    <Section title={t.title} description={t.about} actions={isAdmin && add}>
      <Loaded query={channels} icon={MessagesSquare} none={t.none} hint={isAdmin ? t.noneForAdmin : t.noneForMember}>
        {(all) => all.map((channel) => <ChannelCard key={channel.id} channel={channel} />)}
      </Loaded>
    </Section>
  );
}

function ChannelCard({ channel }: { channel: Channel }): ReactNode {
  const [t, isAdmin] = [useStrings(), useIsAdmin()];
  const { name, platform, botName, status, problem } = channel;
  return (
    <article aria-label={name} className="grid grid-cols-1 gap-3 rounded-xl border bg-raised p-4">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-0 flex-1">
          <h3 className="truncate font-medium">{name}</h3>
          <p className="truncate text-xs text-faint">
            {[PLATFORM_NAMES[platform], botName].filter(Boolean).join(' · ')}
          </p>
        </div>
        <Badge tone={TONES[status]}>{t.statuses[status]}</Badge>
        {isAdmin && <Controls channel={channel} />}
      </div>
      {problem && <Notice tone="danger">{problem}</Notice>}
      <OwnLink channel={channel} />
      <OtherLinks channel={channel} />
    </article>
  );
}

function Controls({ channel }: { channel: Channel }): ReactNode {
  const t = useStrings();
  const [{ name }, seen] = [channel, editablePart(channel)];
  const toggle = useSave<SetChannelInput>((body) => client.channels.set(name, body));
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Switch
        aria-label={t.enabled(name)}
        checked={channel.enabled}
        onCheckedChange={(enabled) => toggle.mutate({ seen, mine: { ...seen, enabled } })}
      />
      <IconButton icon={Pencil} size="sm" label={t.edit(name)} onClick={() => setEditing(true)} />
      <DeleteButton
        title={t.remove(name)}
        description={t.removeWarning}
        onConfirm={() => client.channels.remove(name)}
        refresh={['channels']}
      />
      {editing && <ChannelDialog channel={channel} onClose={() => setEditing(false)} />}
    </>
  );
}
