import { CircleAlert, LoaderCircle, X } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { client } from '../../app/client.ts';
import { FileIcon, IconButton } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';

export interface Attached {
  key: string;
  name: string;
  /** Set once it is on the server. */
  uploadId?: string;
  error?: string;
  cancel?: () => void;
}

export interface Attachments {
  files: Attached[];
  add: (files: Iterable<File>) => void;
  remove: (removed: Attached[]) => void;
}

/** Each file starts uploading as it is added, so most are there before the message is written. */
export function useAttachments(initial: Attached[]): Attachments {
  const [files, setFiles] = useState(initial);

  function upload(file: File): void {
    const key = crypto.getRandomValues(new Uint32Array(2)).join('-');
    const cancelling = new AbortController();
    const settle = (outcome: Partial<Attached>): void =>
      setFiles((all) => all.map((each) => (each.key === key ? { ...each, ...outcome } : each)));
    setFiles((all) => [...all, { key, name: file.name, cancel: () => cancelling.abort() }]);
    // A dropped folder cannot be read, and sending it would look like a server that is away.
    file
      .slice(0, 1)
      .arrayBuffer()
      .then(() => client.files.upload(file.name, file, { signal: cancelling.signal }))
      .then(({ id }) => settle({ uploadId: id }))
      .catch((error: Error) => settle({ error: error.message }));
  }

  return {
    files,
    add: (added) => [...added].forEach(upload),
    remove(removed) {
      for (const { cancel } of removed) cancel?.();
      setFiles((all) => all.filter(({ key }) => !removed.some((each) => each.key === key)));
    },
  };
}

export function AttachmentList({ attachments: { files, remove } }: { attachments: Attachments }): ReactNode {
  const t = useStrings();
  if (files.length === 0) return null;
  return (
    <ul className="flex max-h-32 flex-wrap gap-1.5 overflow-y-auto px-3 pt-3">
      {files.map((file) => (
        <li
          key={file.key}
          className="flex min-h-8 max-w-full items-center gap-2 rounded-lg border bg-sunken ps-2.5 pe-0.5"
        >
          {file.error && <CircleAlert className="text-danger" />}
          {file.uploadId && <FileIcon path={file.name} className="text-accent" />}
          {!file.error && !file.uploadId && (
            <LoaderCircle role="img" aria-label={t.uploading} className="animate-spin text-faint" />
          )}
          <span className="max-w-56 truncate">{file.name}</span>
          {file.error && (
            <span role="alert" className="text-xs text-danger">
              {file.error}
            </span>
          )}
          <IconButton size="sm" icon={X} label={t.removeFile(file.name)} onClick={() => remove([file])} />
        </li>
      ))}
    </ul>
  );
}

/** Takes files dropped anywhere on the page. */
export function DropZone({ onFiles }: { onFiles: (files: Iterable<File>) => void }): ReactNode {
  const t = useStrings();
  const [depth, setDepth] = useState(0);
  const onDrag = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (event.type === 'dragenter') setDepth((entered) => entered + 1);
    if (event.type === 'dragleave') setDepth((entered) => Math.max(entered - 1, 0));
    if (event.type !== 'drop') return;
    setDepth(0);
    onFiles(event.dataTransfer.files);
  });
  useEffect(() => {
    const leaving = new AbortController();
    for (const type of ['dragenter', 'dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, onDrag, { signal: leaving.signal });
    }
    return () => leaving.abort();
  }, []);
  if (depth === 0) return null;
  return (
    <div className="fixed inset-3 z-40 grid place-items-center rounded-2xl border-2 border-dashed border-accent bg-canvas/90 font-serif text-2xl">
      {t.drop}
    </div>
  );
}
