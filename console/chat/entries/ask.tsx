import { clsx } from 'clsx';
import { Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button, Checkbox, CopyButton, Form, IconButton, Time } from '../../ui/index.ts';
import { GrowingText } from '../composer/growing-text.tsx';
import type { AskEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { ForkButton, ON_HOVER, useRetry } from './actions.tsx';
import { Bubble } from './bubble.tsx';
import { UndoDialog } from './undo.tsx';

export function Ask({ entry: { message } }: { entry: AskEntry }): ReactNode {
  const t = useStrings();
  const retry = useRetry(message);
  const [edited, setEdited] = useState<string>();
  const [undoing, setUndoing] = useState(false);
  if (edited === undefined) {
    return (
      <Bubble message={message}>
        <div className={clsx('flex items-center', ON_HOVER)}>
          <Time at={message.createdAt} className="me-1.5 text-xs text-faint" />
          <CopyButton text={message.text} />
          {retry && (
            <IconButton
              size="sm"
              icon={Pencil}
              label={t.edit}
              className="in-data-busy:hidden"
              onClick={() => setEdited(message.text)}
            />
          )}
          <ForkButton messageId={message.id} />
        </div>
      </Bubble>
    );
  }
  return (
    <>
      <Form
        onSubmit={(text) => (text('undo') ? setUndoing(true) : retry?.mutate({ task: edited }))}
        onKeyDown={({ key }) => key === 'Escape' && setEdited(undefined)}
        className="my-4 grid gap-3 rounded-2xl border border-edge bg-raised p-4"
      >
        <GrowingText aria-label={t.edit} autoFocus value={edited} onChange={(event) => setEdited(event.target.value)} />
        <div className="flex flex-wrap items-center justify-end gap-2">
          <Checkbox name="undo" label={t.undoFiles} className="me-auto text-soft" />
          <Button variant="ghost" onClick={() => setEdited(undefined)}>
            {t.cancel}
          </Button>
          <Button type="submit" variant="primary" disabled={!retry || !edited.trim()} busy={retry?.isPending}>
            {t.send}
          </Button>
        </div>
      </Form>
      {undoing && <UndoDialog messageId={message.id} task={edited} onClose={() => setUndoing(false)} />}
    </>
  );
}
