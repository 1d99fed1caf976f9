import { useSyncExternalStore } from 'react';
import { PerdureError } from '../../client/index.ts';
import { adoptLinkedWorkspace, chosenWorkspace, clientFor } from './workspace.ts';

const watchers = new Set<() => void>();
let connected = true;

adoptLinkedWorkspace();

/** One for the life of the page: entering another workspace loads the page afresh. */
export const client = clientFor(chosenWorkspace(), {
  onConnection(state) {
    connected = state === 'restored';
    for (const changed of watchers) changed();
  },
});

function watchConnection(changed: () => void): () => void {
  watchers.add(changed);
  return () => watchers.delete(changed);
}

/** False while the server is not answering. The client keeps trying by itself. */
export function useConnected(): boolean {
  return useSyncExternalStore(watchConnection, () => connected);
}

export function codeOf(error: unknown): string | undefined {
  return error instanceof PerdureError ? error.code : undefined;
}
