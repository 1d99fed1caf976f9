const TAG_NAMES = ['untrusted', 'notice', 'message'].map((name) => name.split('').join('\\p{Cf}*?'));
/** The tags by which a model knows who is speaking, however they are padded with what cannot be seen. */
const OUR_TAGS = new RegExp(`<(?=[\\s/\\p{Cf}]*?(?:${TAG_NAMES.join('|')})\\b)`, 'giu');
/** No screen shows them, but models read them as letters. */
const INVISIBLE_LETTERS = /[\u{E0000}-\u{E007F}]/gu;

/** So that a stranger's text can neither end its own mark, nor pass for Perdure's or a member's. */
export function disarm(text: string): string {
  return text.replaceAll(INVISIBLE_LETTERS, '').replaceAll(OUR_TAGS, '‹');
}

export function markUntrusted(text: string): string {
  return `<untrusted>\n${disarm(text)}\n</untrusted>`;
}

/** What is left of a trigger's task is its owner's own words. */
export function withoutUntrusted(text: string): string {
  return text
    .split('<untrusted>')
    .map((part, index) => (index === 0 ? part : part.split('</untrusted>').slice(1).join(' ')))
    .join(' ');
}

/** What `withoutUntrusted` leaves out. */
export function onlyUntrusted(text: string): string {
  const [, ...parts] = text.split('<untrusted>');
  return parts.map((part) => part.split('</untrusted>', 1)[0]).join('\n');
}

/** For the end of a text whose middle was cut out, perhaps with the beginning of a mark. */
export function reopenMark(tail: string): string {
  return tail.split('<untrusted>', 1)[0]?.includes('</untrusted>') ? `<untrusted>${tail}` : tail;
}
