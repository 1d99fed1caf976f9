import type { SkillManifest } from '../../contracts/skills.ts';
import { decodeText } from '../../contracts/text.ts';
import { Refusal } from '../platform/errors.ts';
import { truncate } from '../platform/text.ts';
import { describeLooseEntries, splitTools } from './allowed-tools.ts';
import { splitFrontMatter } from './front-matter.ts';

const DESCRIPTION_LENGTH = 1024;
const NAME_LENGTH = 64;

/** Takes what other agents take. `fallbackName` is that of its folder or file. */
export function readManifest(
  content: Buffer,
  fallbackName: string,
): { name: string; manifest: SkillManifest; warnings: string[] } {
  const { fields, body } = splitFrontMatter(decodeText(content, (problem) => new Refusal('invalid', problem)));
  const given = textOf(fields.name);
  const name = toSkillName(given) || toSkillName(fallbackName) || toSkillName(/^#+ (.*)/m.exec(body)?.[1] ?? '');
  if (!name) throw new Refusal('invalid', 'It has no name. Add `name: …` to its front matter.');
  const described = [fields.description, fields['when-to-use']].map(textOf).join(' ').trim();
  const description = described || firstParagraph(body);
  if (!description) throw new Refusal('invalid', 'It is empty. Write a description and instructions.');

  const tools = listOf(fields['allowed-tools']).flatMap(splitTools);
  const warnings = [
    given && given !== name && `The name "${truncate(given, 100)}" became ${name}.`,
    !described && 'It has no description, so its first paragraph stands in.',
    description.length > DESCRIPTION_LENGTH && `The description was cut to ${DESCRIPTION_LENGTH} characters.`,
    ...describeLooseEntries(tools),
  ];
  const narrowsToNothing = Array.isArray(fields['allowed-tools']);
  return {
    name,
    manifest: {
      description: truncate(description, DESCRIPTION_LENGTH),
      allowedTools: tools.length > 0 || narrowsToNothing ? tools : null,
      requiredSecrets: secretsOf(fields['required-secrets']),
      manual: /^(true|yes)$/i.test(textOf(fields['disable-model-invocation'])),
    },
    warnings: warnings.filter((warning): warning is string => Boolean(warning)),
  };
}

export function toSkillName(text: string): string {
  const words =
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/[\p{Ll}\p{Lo}\p{Lm}\p{M}\p{N}]+/gu) ?? [];
  return words
    .join('-')
    .slice(0, NAME_LENGTH)
    .replace(/[-\uD800-\uDBFF]$/, '');
}

function textOf(value: unknown): string {
  return listOf(value).join(' ').replaceAll(/\s+/g, ' ').trim();
}

/** An item that YAML read as a mapping, such as `Bash(npm run: *)`, is put together again. */
function listOf(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  if (Array.isArray(value)) return value.flatMap(listOf);
  return Object.entries(value ?? {}).map(([key, inner]) => `${key}: ${textOf(inner)}`);
}

/** Names, or entries such as `{ name: TOKEN, optional: true }`. */
function secretsOf(value: unknown): string[] {
  const names = [value ?? []].flat().flatMap((item: unknown) => {
    if (typeof item === 'string') return item.split(/[\s,]+/).filter(Boolean);
    const { name, optional } = item as Record<string, unknown>;
    return optional === 'true' ? [] : [textOf(name)];
  });
  const illegal = names.find((name) => !/^[A-Za-z_]\w{0,127}$/.test(name));
  if (illegal === undefined) return [...new Set(names)];
  throw new Refusal('invalid', `required-secrets lists "${truncate(illegal, 60)}". Write names such as API_TOKEN.`);
}

function firstParagraph(body: string): string {
  const paragraphs = body.replaceAll(/^#+ .*$/gm, '').split(/\n\s*\n/);
  return textOf(paragraphs.find((paragraph) => paragraph.trim()) ?? body.replaceAll('#', ''));
}
