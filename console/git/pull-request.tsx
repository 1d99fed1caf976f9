import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CallEntry } from '../chat/log/timeline.ts';
import { textArgument } from '../chat/tools/text.ts';

export function PullRequestCard({ entry: { call, result } }: { entry: CallEntry }): ReactNode {
  const view = result?.view;
  if (view?.kind !== 'pull-request') return null;
  return (
    <a
      href={view.url}
      title={view.url}
      target="_blank"
      rel="noreferrer"
      className="my-2 flex max-w-md items-center gap-3 rounded-xl border bg-raised p-2.5 transition-colors hover:border-edge hover:shadow-card"
    >
      <span className="grid size-9 shrink-0 place-items-center rounded-lg bg-accent-wash text-accent">
        <GitPullRequest className="size-4" />
      </span>
      <span className="min-w-0">
        <span className="block truncate font-medium">{textArgument(call, 'title') ?? call.title}</span>{' '}
        <span className="block truncate text-xs text-faint">
          {view.repository} #{view.number} · {view.head} → {view.base}
        </span>
      </span>
    </a>
  );
}
