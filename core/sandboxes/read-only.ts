import pLimit from 'p-limit';
import type { ReadOnlyFile, SandboxBackend } from './backends/backend.ts';

/** Folders under /perdure/skills. A name always stands for the same content, so each is sent once a connection. */
export interface ReadOnlyFolders {
  put(name: string, read: () => Promise<ReadOnlyFile[]>): Promise<void>;
  /** Makes /mnt/skills/public/<alias> lead to that folder. */
  alias(name: string, alias: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function openReadOnlyFolders(backend: SandboxBackend, sandboxId: string): ReadOnlyFolders {
  const present = new Map<string, boolean>();
  const aliases = new Map<string, string>();
  const inTurn = pLimit(1);

  function reach(name: string, wanted: boolean, change: () => Promise<void>): Promise<void> {
    return inTurn(async () => {
      if (present.get(name) === wanted) return;
      await change();
      present.set(name, wanted);
    });
  }

  return {
    put: (name, read) => reach(name, true, async () => backend.putReadOnly(sandboxId, name, await read())),
    alias: (name, alias) =>
      inTurn(async () => {
        if (aliases.get(alias) === name) return;
        await backend.aliasReadOnly(sandboxId, name, alias);
        aliases.set(alias, name);
      }),
    remove: (name) => reach(name, false, () => backend.removeReadOnly(sandboxId, name)),
  };
}
