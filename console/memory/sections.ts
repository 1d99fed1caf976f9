import { splitParts, type Part } from '../../contracts/places.ts';

/** A piece of a document that is shown by itself. */
export interface Section extends Part {
  text: string;
  /** It is the first of its page, slide or sheet. */
  begins: boolean;
}

const SECTION_CHARACTERS = 20_000;
const TABLE_RULE = /^\|[ :|-]+$/;

/** Its parts, with the long ones cut so that a few can be shown at a time, and one cut just before `target`. */
export function sectionsOf(document: { text: string; parts: Part[] }, target: number): Section[] {
  return splitParts(document).flatMap(({ text, ...part }) => {
    let section: Section = { ...part, text: '', begins: true };
    const sections = [section];
    let [at, isInCode, header, previous] = [part.from, false, '', ''];
    for (const line of text.split(/(?<=\n)/)) {
      const isWanted = (at <= target && target < at + line.length) || at - section.from > SECTION_CHARACTERS;
      if (!line.startsWith('|')) header = '';
      const isRule = TABLE_RULE.test(line.trimEnd());
      if (isWanted && at > section.from && !isInCode && !isRule) {
        // A table that is cut goes on under its header.
        section = { ...part, from: at, text: header, begins: false };
        sections.push(section);
      }
      if (isRule && !header) header = previous + line;
      if (/^(```|~~~)/.test(line)) isInCode = !isInCode;
      section.text += line;
      [at, previous] = [at + line.length, line];
    }
    return sections;
  });
}
