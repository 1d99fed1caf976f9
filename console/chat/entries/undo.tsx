import type { ReactNode } from 'react';
import type { UndoPlan } from '../../../client/index.ts';
import { client } from '../../app/client.ts';
import { useRead } from '../../app/queries.ts';
import { Badge, FormDialog, Loaded } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';

const TONES = { added: 'danger', changed: 'warning', removed: 'success' } as const;

interface UndoDialogProps {
  messageId: string;
  /** The edited text. */
  task?: string;
  onClose: () => void;
}

/** Shows what an undo would do, and retries the message once that is confirmed. */
export function UndoDialog({ messageId, task, onClose }: UndoDialogProps): ReactNode {
  const t = useStrings();
  // Never from the cache: the list has to be of the files as they are now.
  const plan = useRead('runs.previewUndo', [messageId], { gcTime: 0 });
  return (
    <FormDialog
      wide
      title={t.undo.title}
      description={t.undo.about}
      action={t.undo.confirm}
      disabled={!plan.isSuccess}
      onSubmit={() => client.runs.retry(messageId, { task, undoFiles: true, trigger: 'console' })}
      onClose={onClose}
    >
      <Loaded query={plan}>{(loaded) => <Files plan={loaded} />}</Loaded>
    </FormDialog>
  );
}

function Files({ plan: { undone, undoneCount, kept, keptCount } }: { plan: UndoPlan }): ReactNode {
  const t = useStrings().undo;
  return (
    <>
      {undoneCount === 0 && <p className="text-faint">{t.nothing}</p>}
      <List title={t.undone} count={undoneCount}>
        {undone.map(({ path, change }) => (
          <li key={`${change} ${path}`} className="flex items-center justify-between gap-3 py-1.5">
            <span className="wrap-anywhere">{path}</span>
            <Badge tone={TONES[change]}>{t.effects[change]}</Badge>
          </li>
        ))}
      </List>
      <List title={t.kept} count={keptCount}>
        {kept.map(({ path, reason }) => (
          <li key={path} className="flex flex-wrap items-center justify-between gap-x-3 py-1.5">
            <span className="wrap-anywhere">{path}</span>
            <span className="text-xs text-faint">{t.reasons[reason]}</span>
          </li>
        ))}
      </List>
    </>
  );
}

function List({ title, count, children }: { title: string; count: number; children: ReactNode[] }): ReactNode {
  const t = useStrings().undo;
  if (count === 0) return null;
  return (
    <section aria-label={title} tabIndex={0} className="max-h-64 overflow-y-auto rounded-xl border px-3.5 py-2">
      <h3 className="text-xs font-medium text-faint">{title}</h3>
      <ul className="divide-y">{children}</ul>
      {count > children.length && <p className="text-faint">{t.more(count - children.length)}</p>}
    </section>
  );
}
