import { useState, type ReactNode } from 'react';
import type { Conversation, FileInfo } from '../../client/index.ts';
import { client } from '../app/client.ts';
import { FileTree } from '../panel/tree.tsx';
import { FormDialog } from '../ui/index.ts';
import { PeoplePicker } from './people.tsx';
import { useStrings } from './strings.ts';

export function HandOverDialog(props: { conversation: Conversation; onClose: () => void }): ReactNode {
  const { conversation, onClose } = props;
  const t = useStrings();
  const [participantIds, setParticipantIds] = useState<string[]>([]);
  const [paths, setPaths] = useState<string[]>([]);

  function toggle({ path }: FileInfo): void {
    const others = paths.filter((chosen) => chosen !== path && !chosen.startsWith(`${path}/`));
    setPaths(paths.includes(path) ? others : [...others, path]);
  }

  function checkbox(file: FileInfo): ReactNode {
    const inChosenFolder = paths.some((chosen) => file.path.startsWith(`${chosen}/`));
    return (
      <input
        type="checkbox"
        aria-label={file.path}
        checked={inChosenFolder || paths.includes(file.path)}
        disabled={inChosenFolder}
        onChange={() => toggle(file)}
        className="mx-2 size-4 shrink-0 accent-accent"
      />
    );
  }

  return (
    <FormDialog
      title={t.handOverTitle}
      description={t.aboutHandOver}
      action={t.handOver}
      disabled={participantIds.length === 0}
      onSubmit={() => client.conversations.handOver(conversation.id, { participantIds, paths })}
      refresh={['conversations']}
      onClose={onClose}
    >
      <PeoplePicker chosen={participantIds} onChange={setParticipantIds} />
      <fieldset className="min-w-0">
        <legend className="mb-1.5 font-medium">{t.filesThatFollow}</legend>
        <div className="max-h-64 overflow-y-auto rounded-lg border bg-raised p-1">
          <FileTree sandboxId={conversation.sandboxId} trailing={checkbox} onOpen={toggle} />
        </div>
      </fieldset>
    </FormDialog>
  );
}
