import { useQuery } from '@tanstack/react-query';
import { Image } from 'lucide-react';
import { createContext, use, type ReactNode } from 'react';
import { client } from '../app/client.ts';
import { keyOf } from '../app/queries.ts';
import { BlobImage } from '../ui/index.ts';
import { useStrings } from './strings.ts';
import { targetOf } from './targets.ts';

export interface LinkedFiles {
  sandboxId: string;
  /** What relative paths start from. */
  folder?: string;
  snapshotId?: string;
  open: (path: string) => void;
}

/** Without it, links to files are plain text. */
export const LinkedFilesContext = createContext<LinkedFiles | undefined>(undefined);

/** The newest stands in for a file that the snapshot lacks, and after a hand-over, which leaves old snapshots behind. */
export async function readLinked({ sandboxId, snapshotId }: LinkedFiles, path: string): Promise<Blob> {
  const newest = (): Promise<Response> => client.files.download(sandboxId, { path });
  return (await (snapshotId ? client.files.download(sandboxId, { path, snapshotId }).catch(newest) : newest())).blob();
}

export function MarkdownLink({ href, children }: { href: string; children: ReactNode }): ReactNode {
  const files = use(LinkedFilesContext);
  const target = targetOf(href, files?.folder);
  if (target.kind === 'web') {
    return (
      <a href={target.url.href} title={target.url.href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  }
  if (target.kind === 'none' || !files) return children;
  return (
    <button type="button" className="link text-start" onClick={() => files.open(target.path)}>
      {children}
    </button>
  );
}

/** A remote image is only a link: loading it would tell its host whatever the model put in the address. */
export function MarkdownImage({ href, alt }: { href: string; alt: string }): ReactNode {
  const t = useStrings();
  const files = use(LinkedFilesContext);
  const target = targetOf(href, files?.folder);
  if (href.startsWith('data:image/')) return <img src={href} alt={alt} />;
  const link = (
    <MarkdownLink href={href}>
      <Image className="me-1 mb-0.5 inline" />
      {alt || t.image}
      {target.kind === 'web' && ` (${target.url.host})`}
    </MarkdownLink>
  );
  if (target.kind !== 'file' || !files) return link;
  return <SandboxImage files={files} path={target.path} alt={alt} fallback={link} />;
}

function SandboxImage(props: { files: LinkedFiles; path: string; alt: string; fallback: ReactNode }): ReactNode {
  const { files, path, alt, fallback } = props;
  const { data } = useQuery({
    queryKey: keyOf('files.download', files.sandboxId, path, files.snapshotId),
    queryFn: () => readLinked(files, path),
    staleTime: Infinity,
  });
  return data ? <BlobImage blob={data} alt={alt} className="max-h-120 rounded-lg border" /> : fallback;
}
