import { useQuery } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { client } from '../../app/client.ts';
import { BlobImage, Dialog } from '../../ui/index.ts';
import type { CallEntry } from '../log/timeline.ts';
import { useStrings } from '../strings.ts';

export function Screenshot({ entry: { result } }: { entry: CallEntry }): ReactNode {
  const view = result?.view;
  if (!result || view?.kind !== 'browser' || !view.screenshot) return null;
  return <Picture messageId={result.id} page={view.title || view.url} url={view.url} />;
}

function Picture({ messageId, page, url }: { messageId: string; page: string; url: string }): ReactNode {
  const t = useStrings();
  const [enlarged, setEnlarged] = useState(false);
  const { data: blob, error } = useQuery({
    queryKey: ['screenshot', messageId],
    queryFn: async () => (await client.files.downloadScreenshot(messageId)).blob(),
    staleTime: Infinity,
  });
  const label = t.screenshotOf(page);
  if (error) return <p className="my-2 text-xs text-faint">{error.message}</p>;
  return (
    <>
      {/* Its size is known before it loads, so that the chat does not jump. */}
      <button
        type="button"
        aria-label={label}
        onClick={() => setEnlarged(true)}
        className="my-2 block aspect-16/10 w-full max-w-md overflow-hidden rounded-xl border bg-sunken transition-colors hover:border-edge hover:shadow-card"
      >
        {blob && <BlobImage blob={blob} alt="" className="w-full" />}
      </button>
      {enlarged && blob && (
        <Dialog title={label} description={url} wide onClose={() => setEnlarged(false)}>
          <BlobImage blob={blob} alt={label} className="w-full rounded-lg border" />
        </Dialog>
      )}
    </>
  );
}
