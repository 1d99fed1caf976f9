import { useQuery } from '@tanstack/react-query';
import { ExternalLink, RotateCw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Preview } from '../../client/index.ts';
import { client, codeOf } from '../app/client.ts';
import { Failure, IconButton, Loaded } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const KEEP_AWAKE_MS = 20_000;
/** All that an app needs, but not to navigate the console. Its origin is its own, so it may keep that. */
const ALLOWED =
  'allow-scripts allow-same-origin allow-forms allow-modals allow-popups allow-downloads allow-pointer-lock';

export function PreviewFrame({ preview, menu }: { preview: Preview; menu: ReactNode }): ReactNode {
  const t = useStrings();
  const { id, port, title } = preview;
  const [typed, setTyped] = useState(preview.path);
  const path = typed.replace(/^[/\\]*/, '/');
  const link = useQuery({
    queryKey: ['preview-link', id, preview.shownAt],
    queryFn: () => client.previews.open(id, { path }),
    // A link works once, and a new one loads the page afresh.
    staleTime: 'static',
    gcTime: 0,
  });
  const awake = useQuery({
    queryKey: ['preview-awake', id],
    queryFn: () => client.previews.keepAwake(id),
    refetchInterval: KEEP_AWAKE_MS,
    refetchIntervalInBackground: true,
  });
  const refused = ['unauthenticated', 'forbidden', 'not_found'].includes(codeOf(awake.error) ?? '');
  const failure = refused ? awake.error : link.error;
  const load = (): void => void link.refetch();

  return (
    <>
      <div className="flex h-11 shrink-0 items-center gap-1 border-b px-3">
        <IconButton icon={RotateCw} label={t.reload} onClick={load} />
        <label className="flex h-7 min-w-0 flex-1 items-center rounded-md bg-sunken px-2.5 font-mono text-xs outline-accent focus-within:outline-2">
          <span className="text-faint">:{port}</span>
          <input
            aria-label={t.path}
            value={typed}
            spellCheck={false}
            autoCapitalize="none"
            onChange={({ target }) => setTyped(target.value)}
            onKeyDown={({ key }) => key === 'Enter' && load()}
            className="min-w-0 flex-1 outline-none pointer-coarse:text-[1rem]"
          />
        </label>
        <IconButton
          icon={ExternalLink}
          label={t.newTab}
          onClick={() =>
            window.open(`/previews/${id}?${new URLSearchParams({ path }).toString()}`, '_blank', 'noopener')
          }
        />
        {menu}
      </div>
      {failure ? (
        <Failure error={failure} onRetry={load} />
      ) : (
        <Loaded query={link}>
          {({ url }) => (
            <iframe
              key={url}
              src={url}
              title={title ?? t.port(port)}
              sandbox={ALLOWED}
              allow="clipboard-write; fullscreen"
              className="min-h-0 w-full flex-1 bg-white"
            />
          )}
        </Loaded>
      )}
    </>
  );
}
