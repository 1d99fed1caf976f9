import { useQuery } from '@tanstack/react-query';
import { CatchBoundary } from '@tanstack/react-router';
import { FileQuestion } from 'lucide-react';
import { lazy, Suspense, type ComponentType, type ReactNode } from 'react';
import { DOCUMENT_EXTENSIONS, MAX_PREVIEW_BYTES, WORKBOOK_EXTENSIONS } from '../../../contracts/pages.ts';
import { extensionOf } from '../../app/files.ts';
import { BlobImage, Empty, Failure, Loaded, Loading } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';
import type { LoadedFile } from './file.ts';
import { PagePreview } from './page.tsx';
import { MarkdownPreview, SourcePreview } from './text.tsx';

/** One version of a file. The same `id` always means the same bytes. */
export interface Content {
  id: string;
  bytes: number;
  download: () => Promise<Response>;
  /** An Office file, as the PDF that the server renders. */
  downloadPages: () => Promise<Response>;
}

interface Format {
  extensions: string[];
  View: ComponentType<{ file: LoadedFile }>;
  /** It is text, which can be shown as well. */
  source?: boolean;
  /** The view is given its pages in place of the file. */
  rendered?: boolean;
}

const PdfPreview = lazy(() => import('./pdf.tsx'));

/** Anything else is shown as source, if it is text. */
const FORMATS: Format[] = [
  { extensions: ['md', 'markdown'], View: MarkdownPreview, source: true },
  { extensions: ['html', 'htm'], View: PagePreview, source: true },
  { extensions: ['svg'], View: ImagePreview, source: true },
  { extensions: ['png', 'jpg', 'jpeg', 'gif', 'webp', 'avif', 'bmp', 'ico'], View: ImagePreview },
  { extensions: ['csv', 'tsv'], View: lazy(() => import('./csv.tsx')), source: true },
  { extensions: ['pdf'], View: PdfPreview },
  { extensions: DOCUMENT_EXTENSIONS, View: PdfPreview, rendered: true },
  { extensions: WORKBOOK_EXTENSIONS, View: lazy(() => import('./workbook.tsx')), rendered: true },
];

const formatOf = (path: string): Format | undefined =>
  FORMATS.find(({ extensions }) => extensions.includes(extensionOf(path)));

export function hasSource(path: string): boolean {
  return formatOf(path)?.source ?? false;
}

/** As far as its name tells. */
export function isText(path: string): boolean {
  return !formatOf(path) || hasSource(path);
}

export function Preview({ path, content, source }: { path: string; content: Content; source: boolean }): ReactNode {
  const t = useStrings();
  const rendered = formatOf(path)?.rendered;
  const file = useQuery({
    queryKey: ['content', content.id],
    queryFn: async (): Promise<LoadedFile> => {
      const blob = await (await (rendered ? content.downloadPages() : content.download())).blob();
      return { id: content.id, path, blob, bytes: new Uint8Array(await blob.arrayBuffer()) };
    },
    enabled: content.bytes > 0 && content.bytes <= MAX_PREVIEW_BYTES,
    staleTime: Infinity,
    gcTime: 30_000,
  });
  if (content.bytes === 0) return <Empty icon={FileQuestion} title={t.emptyFile} />;
  if (content.bytes > MAX_PREVIEW_BYTES) {
    return (
      <Empty icon={FileQuestion} title={t.tooLarge}>
        {t.downloadInstead}
      </Empty>
    );
  }
  const View = (!source && formatOf(path)?.View) || SourcePreview;
  return (
    <div
      role="region"
      aria-label={t.preview}
      tabIndex={0}
      className="relative flex min-h-0 flex-1 flex-col overflow-auto -outline-offset-2"
    >
      <CatchBoundary getResetKey={() => Number(source)} errorComponent={Failure}>
        <Suspense fallback={<Loading />}>
          {rendered && file.isPending ? <Rendering /> : <Loaded query={file}>{(data) => <View file={data} />}</Loaded>}
        </Suspense>
      </CatchBoundary>
    </div>
  );
}

function Rendering(): ReactNode {
  const t = useStrings();
  return (
    <div className="m-auto max-w-80 text-center text-faint">
      <Loading />
      <p className="transition-opacity delay-[10s] starting:opacity-0">{t.slowRendering}</p>
    </div>
  );
}

function ImagePreview({ file }: { file: LoadedFile }): ReactNode {
  return (
    <div className="flex flex-1 bg-sunken p-4">
      <BlobImage blob={file.blob} alt={file.path} className="m-auto rounded-md bg-white shadow-card" />
    </div>
  );
}
