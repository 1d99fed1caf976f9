import type { Skill } from '../client/index.ts';

/** Starts with a space, or is empty. */
export function describeShadowing({ name, scope, replaces, shadowed }: Skill): string {
  const hidden = shadowed ? ' Your own runs use a skill of the same name and a narrower scope.' : '';
  if (!replaces) return hidden;
  const whose = replaces === 'built-in' ? 'the built-in' : `the ${replaces}'s`;
  const back = `\`perdure skills rm ${name} --scope ${scope}\` brings that back`;
  return ` It takes the place of ${whose} skill ${name}: ${back}.${hidden}`;
}
