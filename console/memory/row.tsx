import { Link } from '@tanstack/react-router';
import { Pencil, Pin, PinOff } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Memory, MemoryScope, MemoryVersion } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import {
  Badge,
  Button,
  DeleteButton,
  EditDialog,
  Field,
  IconButton,
  Select,
  Textarea,
  Time,
  type ReadField,
} from '../ui/index.ts';
import { useWritableScopes } from './queries.ts';
import { useStrings } from './strings.ts';

export function MemoryRow({ memory, onDeleted }: { memory: Memory; onDeleted?: () => unknown }): ReactNode {
  const t = useStrings();
  const { id, scope, pinned, status, replacesId, version } = memory;
  const writable = useWritableScopes().includes(scope);
  const [editing, setEditing] = useState(false);
  const pin = useAction((to: boolean) => client.memory.change(id, { pinned: to }), { refresh: ['memory'] });
  const accept = useAction(() => client.memory.accept(id), { refresh: ['memory'] });
  const remove = useAction(() => client.memory.delete(id), { refresh: ['memory'], onSuccess: onDeleted });
  const other = replacesId ?? (version > 1 && id);

  return (
    <li className="flex flex-wrap items-center gap-x-3 gap-y-2 px-4 py-3">
      <Wording version={memory}>
        {other && (
          <>
            {' · '}
            <Link to="/memory/$memoryId" params={{ memoryId: other }} className="underline">
              {replacesId ? t.replaces : t.history}
            </Link>
          </>
        )}
      </Wording>
      <div className="ms-auto flex items-center gap-2">
        {status === 'forgotten' && <Badge tone="warning">{t.forgotten}</Badge>}
        {pinned && status === 'active' && <Badge tone="success">{t.pinned}</Badge>}
        <Badge>{t.scopes[scope]}</Badge>
        {writable && <IconButton icon={Pencil} size="sm" label={t.edit} onClick={() => setEditing(true)} />}
        {writable && status === 'active' && (
          <IconButton
            icon={pinned ? PinOff : Pin}
            size="sm"
            label={pinned ? t.unpin : t.pin}
            onClick={() => pin.mutate(!pinned)}
          />
        )}
        {writable && status !== 'proposed' && (
          <DeleteButton title={t.delete} description={t.deleteWarning} onConfirm={() => remove.mutateAsync()} />
        )}
        {writable && status === 'forgotten' && (
          <Button size="sm" busy={accept.isPending} onClick={() => accept.mutate()}>
            {t.restore}
          </Button>
        )}
        {writable && status === 'proposed' && (
          <>
            <Button size="sm" busy={remove.isPending} onClick={() => remove.mutate()}>
              {t.reject}
            </Button>
            <Button size="sm" variant="primary" busy={accept.isPending} onClick={() => accept.mutate()}>
              {t.accept}
            </Button>
          </>
        )}
      </div>
      {editing && <MemoryDialog memory={memory} onClose={() => setEditing(false)} />}
    </li>
  );
}

/** A text, and where it came from. */
export function Wording({ version, children }: { version: MemoryVersion; children?: ReactNode }): ReactNode {
  const t = useStrings();
  const { text, source, authorName, updatedAt, conversationId } = version;
  return (
    <div className="min-w-0 flex-1 basis-64">
      <p className="whitespace-pre-wrap wrap-anywhere">{text}</p>
      <p className="mt-0.5 text-xs text-faint">
        {t.sources[source]} {authorName} · <Time at={updatedAt} />
        {conversationId && (
          <>
            {' · '}
            <Link to="/conversations/$conversationId" params={{ conversationId }} className="underline">
              {t.conversation}
            </Link>
          </>
        )}
        {children}
      </p>
    </div>
  );
}

export function MemoryDialog({ memory, onClose }: { memory?: Memory; onClose: () => void }): ReactNode {
  const [t, scopes] = [useStrings(), useWritableScopes()];
  const read = (field: ReadField) => ({ text: field('text'), scope: (field('scope') || undefined) as MemoryScope });
  return (
    <EditDialog
      title={memory ? t.edit : t.add}
      saved={memory && { text: memory.text }}
      read={read}
      send={({ text, scope, seen }) =>
        memory ? client.memory.change(memory.id, { text, seen }) : client.memory.add({ text, scope })
      }
      onClose={onClose}
    >
      <Field label={t.text}>
        <Textarea name="text" required defaultValue={memory?.text} />
      </Field>
      {!memory && (
        <Field label={t.scope}>
          <Select name="scope" options={t.scopes} values={scopes} />
        </Field>
      )}
    </EditDialog>
  );
}
