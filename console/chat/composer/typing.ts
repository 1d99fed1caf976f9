import { useRef } from 'react';
import type { Typing } from '../../../client/index.ts';
import { client } from '../../app/client.ts';

const AGAIN_AFTER_MS = 60_000;

/** Returns what to call on each keystroke. An embedded model then reads the conversation before the message is sent. */
export function useTyping(typing: Typing): () => void {
  const last = useRef({ about: '', at: 0 });
  return () => {
    const about = JSON.stringify(typing);
    if (about === last.current.about && Date.now() - last.current.at < AGAIN_AFTER_MS) return;
    last.current = { about, at: Date.now() };
    client.agent.typing(typing).catch(() => {});
  };
}
