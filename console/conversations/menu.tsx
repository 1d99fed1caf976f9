import { useNavigate, useParams } from '@tanstack/react-router';
import { Archive, ArchiveRestore, Download, FoldVertical, Pencil, Pin, PinOff, Trash2 } from 'lucide-react';
import { useState, type ReactElement, type ReactNode } from 'react';
import type { ChangeConversation, Conversation, ExportFormat } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { refresh } from '../app/queries.ts';
import { useCanWrite, useIsSteward } from '../app/session.tsx';
import { writeStored } from '../app/storage.ts';
import { Confirm, Menu, MenuItem, MenuSeparator, Prompt } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface ConversationMenuProps {
  conversation: Conversation;
  trigger?: ReactElement;
  /** Further items, shown first. */
  children?: ReactNode;
}

export function ConversationMenu({ conversation, trigger, children }: ConversationMenuProps): ReactNode {
  const t = useStrings();
  const { id, title, pinned, archived } = conversation;
  const [canWrite, steward] = [useCanWrite(), useIsSteward(conversation)];
  const [dialog, setDialog] = useState<'rename' | 'delete'>();
  const close = (): void => setDialog(undefined);
  const apply = async (changes: ChangeConversation): Promise<void> => {
    await client.conversations.change(id, changes);
    await refresh('conversations');
  };
  const change = useAction(apply);
  const compact = useAction(() => client.agent.compact(id), { done: t.compacting });
  const save = useAction((format: ExportFormat) =>
    saveFile(client.conversations.export(id, format), `${title}.${format === 'json' ? 'json' : 'md'}`),
  );
  return (
    <>
      <Menu trigger={trigger}>
        {children}
        <MenuItem icon={Pencil} disabled={!canWrite} onSelect={() => setDialog('rename')}>
          {t.rename}
        </MenuItem>
        <MenuItem icon={pinned ? PinOff : Pin} onSelect={() => change.mutate({ pinned: !pinned })}>
          {pinned ? t.unpin : t.pin}
        </MenuItem>
        <MenuItem icon={archived ? ArchiveRestore : Archive} onSelect={() => change.mutate({ archived: !archived })}>
          {archived ? t.unarchive : t.archive}
        </MenuItem>
        <MenuItem icon={FoldVertical} disabled={!canWrite} onSelect={() => compact.mutate()}>
          {t.compact}
        </MenuItem>
        <MenuSeparator />
        <MenuItem icon={Download} onSelect={() => save.mutate('markdown')}>
          {t.exportMarkdown}
        </MenuItem>
        <MenuItem icon={Download} onSelect={() => save.mutate('json')}>
          {t.exportJson}
        </MenuItem>
        {steward && (
          <>
            <MenuSeparator />
            <MenuItem icon={Trash2} danger onSelect={() => setDialog('delete')}>
              {t.delete}
            </MenuItem>
          </>
        )}
      </Menu>
      {dialog === 'rename' && (
        <Prompt
          title={t.rename}
          label={t.title}
          initial={title}
          action={t.save}
          onSubmit={(text) => apply({ title: text })}
          onClose={close}
        />
      )}
      {dialog === 'delete' && <DeleteDialog conversation={conversation} onClose={close} />}
    </>
  );
}

function DeleteDialog({ conversation, onClose }: { conversation: Conversation; onClose: () => void }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const { conversationId: shown } = useParams({ strict: false });
  const { id, title } = conversation;
  async function remove(): Promise<void> {
    await client.conversations.delete(id);
    if (shown === id) await navigate({ to: '/' });
    for (const kept of ['draft', 'panel']) writeStored(`${kept}.${id}`, undefined);
    await refresh('conversations');
  }
  return <Confirm title={t.deleteTitle} description={t.deleteWarning(title)} onConfirm={remove} onClose={onClose} />;
}
