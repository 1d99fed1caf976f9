import { History } from 'lucide-react';
import { memo, useMemo, type ComponentType, type ReactNode } from 'react';
import { ApprovalInChat } from '../../approvals/in-chat.tsx';
import { Disclosure } from '../../ui/index.ts';
import { ChatContext, useChat } from '../context.ts';
import type { Entry, EntryOf, ReplacedEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { Ask } from './ask.tsx';
import { Call } from './call.tsx';
import { Ending } from './ending.tsx';
import { Note } from './note.tsx';
import { Reply } from './reply.tsx';

interface EntryProps<Shown extends Entry = Entry> {
  entry: Shown;
  last: boolean;
}

const VIEWS: { [Kind in Entry['kind']]: ComponentType<EntryProps<EntryOf<Kind>>> } = {
  ask: Ask,
  reply: Reply,
  call: Call,
  approval: ApprovalInChat,
  note: Note,
  ending: Ending,
  replaced: Replaced,
};

export const EntryView = memo(function EntryView(props: EntryProps): ReactNode {
  const View = VIEWS[props.entry.kind] as ComponentType<EntryProps>;
  return <View {...props} />;
});

function Replaced({ entry: { entries } }: { entry: ReplacedEntry }): ReactNode {
  const t = useStrings();
  const chat = useChat();
  const past = useMemo(() => ({ ...chat, readOnly: true }), [chat]);
  const summary = t.replaced(entries.filter(({ kind }) => kind === 'ask' || kind === 'reply').length);
  return (
    <Disclosure icon={History} summary={summary}>
      <div className="flex flex-col border-s-2 ps-4">
        <ChatContext value={past}>
          {entries.map((entry) => (
            <EntryView key={entry.id} entry={entry} last={false} />
          ))}
        </ChatContext>
      </div>
    </Disclosure>
  );
}
