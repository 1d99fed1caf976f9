import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { Notice } from '../ui/index.ts';

// A program in the background can reach a limit while no run says anything.
const REFRESH_MS = 10_000;

/** Says that the sandbox has reached a limit, and what was done about it. */
export function SandboxWarning({ sandboxId }: { sandboxId: string }): ReactNode {
  const { data: warning } = useRead('sandboxes.list', [], {
    select: (all) => all.find(({ id }) => id === sandboxId)?.warning,
    refetchInterval: REFRESH_MS,
  });
  if (!warning) return null;
  return (
    <div className="mb-2 wrap-anywhere">
      <Notice tone="warning">{warning}</Notice>
    </div>
  );
}
