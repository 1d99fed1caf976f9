import { use, type ReactNode } from 'react';
import { folderOf } from '../app/files.ts';
import { LinkedFilesContext } from '../markdown/links.tsx';

/** Makes the links and images of a document relative to its folder, and as old as the version that is shown. */
export function LinksFrom(props: { path: string; snapshotId?: string; children: ReactNode }): ReactNode {
  const { path, snapshotId, children } = props;
  const files = use(LinkedFilesContext);
  return (
    <LinkedFilesContext value={files && { ...files, folder: folderOf(path), snapshotId }}>
      {children}
    </LinkedFilesContext>
  );
}
