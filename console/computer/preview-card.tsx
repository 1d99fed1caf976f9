import { AppWindow } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCanWrite } from '../app/session.tsx';
import { useChat } from '../chat/context.ts';
import type { CallEntry } from '../chat/log/timeline.ts';
import { useStrings } from './strings.ts';

export function PreviewCard({ entry }: { entry: CallEntry }): ReactNode {
  const t = useStrings();
  const { show } = useChat();
  const canWrite = useCanWrite();
  const view = entry.result?.view;
  if (view?.kind !== 'preview') return null;
  const { id, port, title } = view.preview;
  return (
    <button
      type="button"
      disabled={!canWrite}
      onClick={() => show({ tab: 'preview', previewId: id })}
      className="my-2 flex w-full max-w-72 items-center gap-3 rounded-xl border bg-raised p-2.5 text-start transition-colors enabled:hover:border-edge enabled:hover:shadow-card"
    >
      <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent-wash text-accent">
        <AppWindow />
      </span>
      <span className="min-w-0">
        <span className="block truncate font-medium">{title ?? t.port(port)}</span>{' '}
        <span className="block text-xs text-faint">
          {t.livePreview}
          {title && ` · ${t.port(port)}`}
        </span>
      </span>
    </button>
  );
}
