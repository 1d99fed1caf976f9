import { useEffect, useState, type ReactNode } from 'react';
import type { ImportAnswer, ImportedFile, KnowledgeImport } from '../../client/index.ts';
import { useAction } from '../app/action.ts';
import { client } from '../app/client.ts';
import { useFormat } from '../app/format.ts';
import { refresh, useRead } from '../app/queries.ts';
import { useMemberNames } from '../app/session.tsx';
import { Button, Notice, Prompt } from '../ui/index.ts';
import { useStrings } from './strings.ts';

const POLL_MS = 700;
const FIRST_NOTICES = 5;

const leftOf = ({ counts }: KnowledgeImport): number => counts.waiting + counts.reading;

/** The member's imports that are under way, or have something to tell. */
export function Imports({ isSending }: { isSending: boolean }): ReactNode {
  const { data: imports = [] } = useRead('imports.list', [], {
    refetchInterval: ({ state }) => (isSending || state.data?.some(leftOf) ? POLL_MS : false),
  });
  const added = imports.reduce((sum, { counts }) => sum + counts.added + counts.taken, 0);
  useEffect(() => void (added > 0 && refresh('knowledge')), [added]);
  const [openedAt] = useState(() => Date.now());
  return imports
    .filter((one) => leftOf(one) > 0 || one.notable.length > 0 || Date.parse(one.createdAt) > openedAt)
    .map((one) => <Import key={one.id} batch={one} />);
}

interface ProgressCardProps {
  title: string;
  detail?: string;
  /** From 0 to 1. Left out when it is over. */
  share?: number;
  action: ReactNode;
  children?: ReactNode;
}

export function ProgressCard({ title, detail, share, action, children }: ProgressCardProps): ReactNode {
  return (
    <section aria-label={title} className="grid grid-cols-1 gap-2.5 rounded-xl border bg-raised px-4 py-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="min-w-0 flex-1 basis-60">
          <p className="font-medium">{title}</p>
          {detail && <p className="truncate text-xs text-faint">{detail}</p>}
        </div>
        {action}
      </div>
      {share !== undefined && (
        <div
          role="progressbar"
          aria-label={title}
          aria-valuenow={Math.round(share * 100)}
          className="h-1.5 overflow-hidden rounded-full bg-hover"
        >
          <div className="h-full min-w-1.5 bg-accent transition-[width]" style={{ width: `${share * 100}%` }} />
        </div>
      )}
      {children}
    </section>
  );
}

function Import({ batch }: { batch: KnowledgeImport }): ReactNode {
  const t = useStrings();
  const { id, counts, notable } = batch;
  const [showsAll, setShowsAll] = useState(false);
  const remove = useAction(() => client.imports.delete(id), { refresh: ['imports', 'knowledge'] });
  const answerAll = useAction((answer: 'replace' | 'skip') => client.imports.answer(id, { answer }), {
    refresh: ['imports'],
  });
  const reading = notable.find(({ status }) => status === 'reading');
  const notices = notable.filter((file) => file !== reading);
  const left = leftOf(batch);
  const done = counts.added + counts.unchanged + counts.taken + counts.refused + counts.skipped;
  const unlisted = counts.taken + counts.refused - notices.length;

  const button = (label: string, action: { isPending: boolean }, act: () => void): ReactNode => (
    <Button size="sm" variant="ghost" disabled={action.isPending} onClick={act}>
      {label}
    </Button>
  );
  const actions = (
    <>
      {counts.taken > 1 && button(t.replaceAll, answerAll, () => answerAll.mutate('replace'))}
      {counts.taken > 1 && button(t.skipAll, answerAll, () => answerAll.mutate('skip'))}
      {button(left > 0 ? t.stop : t.close, remove, () => remove.mutate())}
    </>
  );
  return (
    <ProgressCard
      title={left > 0 ? t.reading(done + 1, done + left) : t.outcome(counts)}
      detail={left > 0 ? [reading?.name ?? t.inLine, reading?.detail].filter(Boolean).join(' · ') : undefined}
      share={left > 0 ? (done + (reading?.progress ?? 0)) / (done + left) : undefined}
      action={actions}
    >
      {notices.slice(0, showsAll ? undefined : FIRST_NOTICES).map((file) => (
        <FileNotice key={file.id} importId={id} file={file} />
      ))}
      {!showsAll && notices.length > FIRST_NOTICES && (
        <Button size="sm" variant="ghost" onClick={() => setShowsAll(true)}>
          {t.showMore}
        </Button>
      )}
      {showsAll && unlisted > 0 && <p className="text-xs text-faint">{t.unlisted(unlisted, id)}</p>}
    </ProgressCard>
  );
}

function FileNotice({ importId, file }: { importId: string; file: ImportedFile }): ReactNode {
  const t = useStrings();
  if (file.status === 'taken') return <Clash importId={importId} file={file} />;
  if (file.status === 'refused') return <Notice tone="danger">{t.notAdded(file.name, file.detail ?? '')}</Notice>;
  return <Notice>{`${file.name}: ${file.detail}`}</Notice>;
}

function Clash({
  importId,
  file: { id: fileId, name, documentId },
}: {
  importId: string;
  file: ImportedFile;
}): ReactNode {
  const [t, format, nameOf] = [useStrings(), useFormat(), useMemberNames()];
  const [renaming, setRenaming] = useState(false);
  const old = useRead('knowledge.list').data?.find(({ id }) => id === documentId);
  const send = (given: ImportAnswer): Promise<unknown> => client.imports.answer(importId, given);
  const answer = useAction((choice: 'replace' | 'skip') => send({ answer: choice, fileId }), { refresh: ['imports'] });
  const rename = useAction((other: string) => send({ answer: 'rename', fileId, name: other }), {
    refresh: ['imports'],
    quiet: true,
  });
  return (
    <Notice tone="warning">
      {old ? t.alreadyThere(name, nameOf(old.memberId), format.dateTime(old.createdAt)) : t.wasTaken(name)}
      <div className="mt-2 flex flex-wrap gap-2">
        <Button size="sm" onClick={() => setRenaming(true)}>
          {t.keepBoth}
        </Button>
        <Button size="sm" disabled={answer.isPending} onClick={() => answer.mutate('replace')}>
          {t.replace}
        </Button>
        <Button size="sm" variant="ghost" disabled={answer.isPending} onClick={() => answer.mutate('skip')}>
          {t.skip}
        </Button>
      </div>
      {renaming && (
        <Prompt
          title={t.keepBoth}
          label={t.nameForYours}
          action={t.keepBoth}
          initial={name.replace(/(\.\w{1,10})?$/, ' (2)$1')}
          onSubmit={rename.mutateAsync}
          onClose={() => setRenaming(false)}
        />
      )}
    </Notice>
  );
}
