import { useNavigate } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Activity, Ellipsis, Lightbulb, RotateCcw, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useMe } from '../../app/session.tsx';
import { Markdown } from '../../markdown/markdown.tsx';
import { useStrings as useModelStrings } from '../../models/strings.ts';
import { CopyButton, Disclosure, IconButton, Menu, MenuItem, MenuLabel, Notice } from '../../ui/index.ts';
import { Sources } from '../../web/sources.tsx';
import { useBusy } from '../context.ts';
import type { ReplyEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';
import { ForkButton, ON_HOVER, useRetry } from './actions.tsx';
import { UndoDialog } from './undo.tsx';

export function Reply({ entry, last }: { entry: ReplyEntry; last: boolean }): ReactNode {
  const t = useStrings();
  const { stoodIn } = useModelStrings();
  const { agentName } = useMe();
  const { message, draft } = entry;
  const { text = '', reasoning = '' } = message ?? draft ?? {};
  if (!text.trim() && !reasoning.trim()) return null;
  return (
    <article aria-label={agentName} aria-busy={!message} className="group">
      {reasoning.trim() && (
        <Disclosure icon={Lightbulb} summary={message || text ? t.reasoning : t.thinking}>
          <Markdown text={reasoning} streaming={!message} className="ms-2 border-s-2 ps-4 text-sm/6 text-soft" />
        </Disclosure>
      )}
      {text.trim() && <Markdown text={text} streaming={!message} className="my-2" />}
      {message?.insteadOf && message.calls.length === 0 && <Notice>{stoodIn(message.model, message.insteadOf)}</Notice>}
      {message?.effortIgnored && message.calls.length === 0 && <Notice>{t.effortIgnored(message.model)}</Notice>}
      {message?.truncated && <Notice tone="warning">{t.truncated}</Notice>}
      {message?.calls.length === 0 && <Sources text={text} />}
      {message?.calls.length === 0 && <Actions entry={entry} text={text} always={last} />}
    </article>
  );
}

function Actions({ entry, text, always }: { entry: ReplyEntry; text: string; always: boolean }): ReactNode {
  const t = useStrings();
  const navigate = useNavigate();
  const retry = useRetry(entry.ask);
  const [undoing, setUndoing] = useState(false);
  return (
    <div className={clsx('-ms-1.5 flex items-center', !always && ON_HOVER)}>
      <CopyButton text={text} />
      {retry && (
        <IconButton
          size="sm"
          icon={RotateCcw}
          label={t.retry}
          className="in-data-busy:hidden"
          disabled={retry.isPending}
          onClick={() => retry.mutate({})}
        />
      )}
      <ForkButton messageId={entry.id} />
      <Menu align="start" trigger={<IconButton size="sm" icon={Ellipsis} label={t.more} />}>
        <MenuLabel>{entry.message?.model}</MenuLabel>
        {retry && <UndoItem onSelect={() => setUndoing(true)} />}
        <MenuItem
          icon={Activity}
          onSelect={() => void navigate({ to: '/runs/$runId', params: { runId: entry.runId } })}
        >
          {t.runDetails}
        </MenuItem>
      </Menu>
      {undoing && entry.ask && <UndoDialog messageId={entry.ask.id} onClose={() => setUndoing(false)} />}
    </div>
  );
}

function UndoItem({ onSelect }: { onSelect: () => void }): ReactNode {
  const t = useStrings();
  return (
    <MenuItem icon={Undo2} disabled={useBusy()} onSelect={onSelect}>
      {t.retryAndUndo}
    </MenuItem>
  );
}
