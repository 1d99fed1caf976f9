import type { Searchable } from '../tools/tool.ts';

const NAME_WEIGHT = 3;
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });
const indexes = new WeakMap<Searchable, Map<string, number>>();

/** Best first. A rare word counts for more than a common one, and a word in the name for more than one elsewhere. */
export function rankTools(tools: Searchable[], query: string): Searchable[] {
  const weighted = [...new Set(wordsOf(query))].map((word) => {
    const holders = tools.filter((tool) => indexOf(tool).has(word)).length;
    return { word, rarity: Math.log(1 + tools.length / Math.max(holders, 1)) };
  });
  const scoreOf = (tool: Searchable): number =>
    (tool.listedAs ?? tool.name) === query.trim()
      ? Number.MAX_VALUE
      : weighted.reduce((sum, { word, rarity }) => sum + rarity * (indexOf(tool).get(word) ?? 0), 0);
  return tools
    .map((tool) => ({ tool, score: scoreOf(tool) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score || a.tool.name.length - b.tool.name.length)
    .map(({ tool }) => tool);
}

function indexOf(tool: Searchable): Map<string, number> {
  let index = indexes.get(tool);
  if (!index) {
    const described = wordsOf(`${tool.description} ${Object.keys(tool.parameters.properties ?? {}).join(' ')}`);
    const named = wordsOf(`${tool.name} ${tool.ownName ?? ''}`);
    index = new Map([
      ...described.map((word) => [word, 1] as const),
      ...named.map((word) => [word, NAME_WEIGHT] as const),
    ]);
    indexes.set(tool, index);
  }
  return index;
}

function wordsOf(text: string): string[] {
  const spaced = text.replaceAll(/(\p{Ll})(\p{Lu})/gu, '$1 $2').toLowerCase();
  return (spaced.match(/[\p{L}\p{N}]+/gu) ?? [])
    .flatMap((run) => (/^\w+$/.test(run) ? run : Array.from(segmenter.segment(run), ({ segment }) => segment)))
    .map((word) => word.replace(/(?<=...)(ies|y|ing|e?s|ed?)$/, ''));
}
