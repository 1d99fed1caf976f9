import { useQuery } from '@tanstack/react-query';
import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import type { WholeDocument } from '../../client/index.ts';
import type { Place } from '../../contracts/places.ts';
import { client } from '../app/client.ts';
import { extensionOf } from '../app/files.ts';
import type { LoadedFile } from '../panel/previews/file.ts';
import { BlobImage, Loaded, Loading } from '../ui/index.ts';

const PdfPreview = lazy(() => import('../panel/previews/pdf.tsx'));

const KINDS = [
  ['pdf', /^pdf$/],
  ['image', /^(png|jpe?g|gif|webp|avif|bmp)$/],
  ['audio', /^(mp3|wav|m4a|aac|ogg|oga|opus|flac)$/],
  ['video', /^(mp4|m4v|mov|webm)$/],
] as const;
/** The browser holds all of it in memory. */
const MOST_BYTES = 300e6;

/** Undefined unless a browser can show the file that it was read from. */
export function viewOf({ original }: WholeDocument): (typeof KINDS)[number][0] | undefined {
  if (!original || original.bytes > MOST_BYTES) return undefined;
  return KINDS.find(([, extensions]) => extensions.test(extensionOf(original.name)))?.[0];
}

export function Original({ document, place }: { document: WholeDocument; place?: Place }): ReactNode {
  const { id, version, name } = document;
  const file = useQuery({
    queryKey: ['original', id, version],
    queryFn: async (): Promise<LoadedFile> => {
      const blob = await (await client.knowledge.download(id, version)).blob();
      const bytes = new Uint8Array(viewOf(document) === 'pdf' ? await blob.arrayBuffer() : new ArrayBuffer());
      return { id: `${id} ${version}`, path: name, blob, bytes };
    },
    staleTime: Infinity,
    gcTime: 30_000,
  });
  function show(loaded: LoadedFile): ReactNode {
    const kind = viewOf(document);
    if (kind === 'pdf') return <PdfPreview file={loaded} page={place?.page} />;
    if (kind === 'image') return <BlobImage blob={loaded.blob} alt={name} className="rounded-md border" />;
    return <Player as={kind === 'video' ? 'video' : 'audio'} file={loaded} seconds={place?.seconds ?? 0} />;
  }
  return (
    <Suspense fallback={<Loading />}>
      <Loaded query={file}>{show}</Loaded>
    </Suspense>
  );
}

function Player({ as: Media, file, seconds }: { as: 'audio' | 'video'; file: LoadedFile; seconds: number }): ReactNode {
  const [source, setSource] = useState<string>();
  useEffect(() => {
    // Typed as bytes, so that the browser never shows it as a page under our origin.
    const url = URL.createObjectURL(new Blob([file.blob], { type: 'application/octet-stream' }));
    setSource(url);
    return () => URL.revokeObjectURL(url);
  }, [file]);
  return (
    source && <Media controls aria-label={file.path} src={`${source}#t=${seconds}`} className="max-h-[40dvh] w-full" />
  );
}
