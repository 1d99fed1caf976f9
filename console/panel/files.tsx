import { Download, History, Pencil } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { MAX_EDITABLE_BYTES } from '../../contracts/sandbox-protocol-constants.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { saveFile } from '../app/files.ts';
import { useFormat } from '../app/format.ts';
import { useRead } from '../app/queries.ts';
import { useCanWrite } from '../app/session.tsx';
import { Button, Empty, FileButton, IconButton, Loaded, Menu, MenuItem, Notice } from '../ui/index.ts';
import { LinksFrom } from './links-from.tsx';
import { isText } from './previews/preview.tsx';
import { SandboxWarning } from './sandbox-warning.tsx';
import { useStrings } from './strings.ts';
import { FileTree } from './tree.tsx';
import { Viewer, type Leaving } from './viewer.tsx';

export function FileList({ sandboxId, onOpen }: { sandboxId: string; onOpen: (path: string) => void }): ReactNode {
  const t = useStrings();
  const canWrite = useCanWrite();
  const saveAll = useAction(() => saveFile(client.files.downloadZip(sandboxId), 'workspace.zip'));
  const upload = useAction(
    async (files: File[]) => {
      for (const file of files) {
        const { id: uploadId } = await client.files.upload(file.name, file);
        await client.sandboxes.operate(sandboxId, { kind: 'upload', uploadId });
      }
    },
    { refresh: ['files'], done: t.uploaded },
  );
  return (
    <>
      <div className="mb-1 flex items-center gap-1 ps-2">
        <span className="flex-1 font-mono text-xs text-faint">/workspace</span>
        {canWrite && (
          <FileButton
            size="sm"
            variant="ghost"
            label={t.upload}
            multiple
            busy={upload.isPending}
            onChoose={upload.mutate}
          />
        )}
        <Button size="sm" variant="ghost" icon={Download} busy={saveAll.isPending} onClick={() => saveAll.mutate()}>
          {t.downloadAll}
        </Button>
      </div>
      <SandboxWarning sandboxId={sandboxId} />
      <FileTree sandboxId={sandboxId} onOpen={({ path }) => onOpen(path)} />
    </>
  );
}

interface FileViewerProps extends Leaving {
  sandboxId: string;
  path: string;
  onEdit: () => void;
}

export function FileViewer({ sandboxId, path, onEdit, ...leaving }: FileViewerProps): ReactNode {
  const t = useStrings();
  const format = useFormat();
  const canWrite = useCanWrite();
  const [chosenId, choose] = useState<string>();
  const history = useRead('files.versions', [sandboxId, path]);
  const restore = useAction(
    (snapshotId: string) => client.sandboxes.operate(sandboxId, { kind: 'restore', snapshotId, paths: [path] }),
    { refresh: ['files'], done: t.restored, onSuccess: () => choose(undefined) },
  );
  const versions = history.data ?? [];
  const shown = versions.find(({ snapshotId }) => snapshotId === chosenId) ?? versions[0];
  const content =
    shown?.file?.kind === 'file'
      ? {
          id: `${shown.snapshotId}/${path}`,
          bytes: shown.file.size,
          download: () => client.files.download(sandboxId, { path, snapshotId: shown.snapshotId }),
          downloadPages: () => client.files.downloadPages(sandboxId, { path, snapshotId: shown.snapshotId }),
        }
      : undefined;

  const versionMenu = versions.length > 1 && (
    <Menu trigger={<IconButton icon={History} label={t.versions} />}>
      {versions.map(({ snapshotId, change, createdAt }) => (
        <MenuItem key={snapshotId} checked={snapshotId === shown?.snapshotId} onSelect={() => choose(snapshotId)}>
          {t.changes[change]} · {format.dateTime(createdAt)}
        </MenuItem>
      ))}
    </Menu>
  );
  const editable = canWrite && content && shown === versions[0] && content.bytes <= MAX_EDITABLE_BYTES && isText(path);
  const tools = (
    <>
      {editable && <IconButton icon={Pencil} label={t.edit} onClick={onEdit} />}
      {versionMenu}
    </>
  );
  const restoring = shown && canWrite && (
    <Button size="sm" busy={restore.isPending} onClick={() => restore.mutate(shown.snapshotId)}>
      {t.restore}
    </Button>
  );
  const absence = shown?.file ? t.noPreview : shown ? t.wasRemoved : t.notSaved;
  return (
    <LinksFrom path={path} snapshotId={shown === versions[0] ? undefined : shown?.snapshotId}>
      <Viewer path={path} content={content} tools={tools} {...leaving}>
        {content && shown !== versions[0] && (
          <Notice tone="warning" action={restoring} className="m-3">
            {t.earlierVersion}
          </Notice>
        )}
        {!content && <Loaded query={history}>{() => <Empty title={absence}>{shown?.file?.target}</Empty>}</Loaded>}
      </Viewer>
    </LinksFrom>
  );
}
