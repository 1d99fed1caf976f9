import { useEffect, useEffectEvent, useState, useSyncExternalStore } from 'react';
import type { LoggedEvent } from '../../../client/index.ts';
import { client } from '../../app/client.ts';
import { createLog, type LogState } from './store.ts';

export interface FollowedLog extends LogState {
  loadEarlier: () => Promise<void>;
  retry: () => void;
}

/** `onEvent` gets what happens from now on, not the history. Key the component by the conversation. */
export function useLog(conversationId: string, onEvent: (event: LoggedEvent) => void): FollowedLog {
  const [log] = useState(() => createLog(client, conversationId));
  const [attempt, setAttempt] = useState(0);
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  const tell = useEffectEvent(onEvent);

  useEffect(() => {
    // Over HTTP/1.1 a browser opens six connections to a server, so six tabs with a stream each would block the rest.
    if (!visible) return undefined;
    const leaving = new AbortController();
    void log.follow(leaving.signal, tell);
    return () => leaving.abort();
  }, [log, visible, attempt]);

  const state = useSyncExternalStore(log.subscribe, log.state);
  return { ...state, loadEarlier: log.loadEarlier, retry: () => setAttempt(attempt + 1) };
}

function onVisibilityChange(changed: () => void): () => void {
  document.addEventListener('visibilitychange', changed);
  return () => document.removeEventListener('visibilitychange', changed);
}
