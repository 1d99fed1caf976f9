import { FolderUp } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { describeClutter, isClutter } from '../../contracts/clutter.ts';
import { useAction } from '../app/action.ts';
import { client, codeOf } from '../app/client.ts';
import { refresh } from '../app/queries.ts';
import { Button, FileButton, FilePicker, Notice } from '../ui/index.ts';
import { ProgressCard } from './imports.tsx';
import { useStrings } from './strings.ts';

interface Sending {
  done: number;
  total: number;
  name: string;
}

/** The buttons, and what became of the files on their way to the server. */
export function useAddDocuments(): { buttons: ReactNode; notices: ReactNode; isSending: boolean } {
  const t = useStrings();
  const folder = useRef<HTMLInputElement>(null);
  const stopping = useRef(new AbortController());
  const [sending, setSending] = useState<Sending>();
  const [refused, setRefused] = useState<string[]>([]);
  const [clutter, setClutter] = useState<string[]>([]);
  useWarningOnLeaving(sending !== undefined);

  async function send(files: File[]): Promise<void> {
    const { signal } = (stopping.current = new AbortController());
    let into: string | undefined;
    for (const [done, file] of files.entries()) {
      const name = file.webkitRelativePath || file.name;
      setSending({ done, total: files.length, name });
      try {
        const isFirst = !into;
        into = (await client.imports.add(file, { name, into, ifTaken: 'ask' }, { signal })).importId;
        if (isFirst) await refresh('imports');
      } catch (error) {
        // Stopped here, or by removing its import.
        if (signal.aborted || codeOf(error) === 'not_found') return;
        setRefused((all) => [...all, t.notAdded(name, (error as Error).message)]);
      }
    }
  }

  const add = useAction(
    async (files: File[]) => {
      // The chosen folder may itself be a hidden one.
      const isLeftOut = (file: File): boolean => isClutter(file.webkitRelativePath.replace(/^[^/]*/, ''));
      setRefused([]);
      setClutter(files.filter(isLeftOut).map((file) => file.webkitRelativePath));
      await send(files.filter((file) => !isLeftOut(file))).finally(() => setSending(undefined));
    },
    { refresh: ['imports', 'knowledge'] },
  );

  return {
    isSending: add.isPending,
    buttons: (
      <>
        <FileButton label={t.addDocuments} multiple busy={add.isPending} onChoose={add.mutate} />
        <Button icon={FolderUp} disabled={add.isPending} onClick={() => folder.current?.click()}>
          {t.addFolder}
        </Button>
        <FilePicker ref={folder} {...{ webkitdirectory: '' }} onChoose={add.mutate} />
      </>
    ),
    notices: (
      <>
        {sending && (
          <ProgressCard
            title={t.sending(sending.done + 1, sending.total)}
            detail={sending.name}
            share={sending.done / sending.total}
            action={
              <Button size="sm" variant="ghost" onClick={() => stopping.current.abort()}>
                {t.stop}
              </Button>
            }
          />
        )}
        {clutter.length > 0 && <Notice>{describeClutter(clutter)}</Notice>}
        {refused.map((message, index) => (
          <Notice key={index} tone="danger">
            {message}
          </Notice>
        ))}
      </>
    ),
  };
}

/** What has been sent is read whether or not the page stays open. What has not would be lost. */
function useWarningOnLeaving(isSending: boolean): void {
  useEffect(() => {
    const warn = (event: Event): void => event.preventDefault();
    if (isSending) addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isSending]);
}
