import { splitThinkTags, splitUnopenedThought } from './chat/think-tags.ts';
import type { ReplyOptions } from './model.ts';
import { opensWithCall } from './text-calls/find.ts';

export type Emit = (channel: 'text' | 'reasoning', text: string | undefined) => void;

/** The text and the reasoning of a reply while they arrive, on any API. */
export interface ReplyText {
  emit: Emit;
  begun: () => boolean;
  finish: () => { text: string; reasoning: string };
}

export function startReplyText(onDelta: ReplyOptions['onDelta']): ReplyText {
  const written = { text: '', reasoning: '' };
  let hidden: boolean | undefined;

  function add(channel: 'text' | 'reasoning', text: string): void {
    written[channel] += text;
    if (channel === 'reasoning' || hidden === false) return onDelta?.(channel, text);
    // What is held back here reaches people with the stored message, if it is an answer after all.
    hidden ??= opensWithCall(written.text);
    if (hidden === false) onDelta?.('text', written.text);
  }

  const content = splitThinkTags(add);
  return {
    emit(channel, text) {
      if (!text) return;
      if (channel === 'text') content.write(text);
      else add(channel, text);
    },
    begun: () => written.text !== '' || written.reasoning !== '',
    finish() {
      content.end();
      if (!written.reasoning) return splitUnopenedThought(written.text);
      // A server that parts the reasoning itself may still leave its closing tag behind.
      return { ...written, text: written.text.replace(/^\s*<\/think>\s*\n/, '') };
    },
  };
}
