import { useInfiniteQuery } from '@tanstack/react-query';
import { Folder, FolderOpen, Link2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { FileInfo } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { keyOf } from '../app/queries.ts';
import { Empty, FileIcon, Loaded, ShowMore } from '../ui/index.ts';
import { useStrings } from './strings.ts';

interface TreeProps {
  sandboxId: string;
  onOpen: (file: FileInfo) => void;
  trailing?: (file: FileInfo) => ReactNode;
}

export function FileTree({ path = '', ...tree }: TreeProps & { path?: string }): ReactNode {
  const t = useStrings();
  const listing = useInfiniteQuery({
    queryKey: keyOf('files.list', tree.sandboxId, path),
    queryFn: ({ pageParam: after }) => client.files.list(tree.sandboxId, { path, after }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ entries }) => entries).toSorted(foldersFirst),
  });
  const empty = path ? (
    <p className="px-2 py-1.5 text-faint">{t.emptyFolder}</p>
  ) : (
    <Empty icon={Folder} title={t.noFiles} />
  );
  if (path && listing.isPending) return null;
  return (
    <Loaded query={listing} empty={empty}>
      {(files) => (
        <>
          <ul>
            {files.map((file) => (
              <Row key={file.path} file={file} {...tree} />
            ))}
          </ul>
          <ShowMore query={listing} />
        </>
      )}
    </Loaded>
  );
}

function foldersFirst(a: FileInfo, b: FileInfo): number {
  return (
    Number(b.kind === 'folder') - Number(a.kind === 'folder') || a.name.localeCompare(b.name, [], { numeric: true })
  );
}

function Row({ file, ...tree }: TreeProps & { file: FileInfo }): ReactNode {
  const format = useFormat();
  const [open, setOpen] = useState(false);
  const isFolder = file.kind === 'folder';
  const FolderIcon = open ? FolderOpen : Folder;
  return (
    <li>
      <div className="flex items-center rounded-lg hover:bg-hover">
        <button
          type="button"
          aria-expanded={isFolder ? open : undefined}
          onClick={() => (isFolder ? setOpen(!open) : tree.onOpen(file))}
          className="flex h-8 min-w-0 flex-1 items-center gap-2 rounded-lg px-2 text-start -outline-offset-2"
        >
          {isFolder && <FolderIcon className="text-accent" />}
          {file.kind === 'link' && <Link2 className="text-faint" />}
          {file.kind === 'file' && <FileIcon path={file.name} className="text-faint" />}
          <span className="flex-1 truncate">{file.name}</span>{' '}
          <span className="max-w-1/2 truncate text-xs text-faint tabular-nums">
            {file.target ?? format.bytes(file.size)}
          </span>
        </button>
        {tree.trailing?.(file)}
      </div>
      {open && (
        <div className="ms-4 border-s ps-1.5">
          <FileTree path={file.path} {...tree} />
        </div>
      )}
    </li>
  );
}
