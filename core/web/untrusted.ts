/** The tags by which a model knows who is speaking. */
const OUR_TAGS = /<(?=[\s/\p{Cf}]{0,20}(?:untrusted|notice|message)\b)/giu;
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
