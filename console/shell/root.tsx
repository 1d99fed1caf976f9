import { Link, Outlet } from '@tanstack/react-router';
import { LoaderCircle } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import { Toaster } from 'sonner';
import { useConnected } from '../app/client.ts';
import { conflicts, type Conflict } from '../app/save.ts';
import { buttonClass, PublicPage, Failure } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const ConflictDialog = lazy(() => import('./conflict.tsx'));

const TOAST = {
  toast: 'flex w-full items-center gap-2.5 rounded-xl border bg-raised px-4 py-3 font-sans text-sm shadow-float',
  error: 'text-danger',
};

export function Root(): ReactNode {
  const t = useStrings();
  const connected = useConnected();
  return (
    <Tooltip.Provider delayDuration={500} disableHoverableContent>
      <Outlet />
      <Conflicts />
      <div role="status" className="pointer-events-none fixed inset-x-0 top-12 z-50 flex justify-center">
        {!connected && (
          <p className="flex items-center gap-2 rounded-full bg-warning-wash px-3.5 py-1.5 text-warning shadow-card">
            <LoaderCircle className="animate-spin" />
            {t.reconnecting}
          </p>
        )}
      </div>
      <Toaster
        position="top-center"
        containerAriaLabel={t.notifications}
        toastOptions={{ unstyled: true, classNames: TOAST }}
      />
    </Tooltip.Provider>
  );
}

function Conflicts(): ReactNode {
  const [conflict, setConflict] = useState<Conflict>();
  useEffect(() => {
    conflicts.show = setConflict;
  }, []);
  const settle: Conflict['settle'] = (outcome) => {
    setConflict(undefined);
    conflict?.settle(outcome);
  };
  return <Suspense>{conflict && <ConflictDialog {...conflict} settle={settle} />}</Suspense>;
}

export function NotFound(): ReactNode {
  const t = useStrings();
  return (
    <PublicPage title={t.notFound}>
      <Link to="/" className={buttonClass()}>
        {t.home}
      </Link>
    </PublicPage>
  );
}

/** Most often an upgrade has replaced the script that the page asked for, which a reload mends. */
export function Crash({ error }: { error: unknown }): ReactNode {
  return <Failure error={error} onRetry={() => location.reload()} />;
}
