import type { ReactNode } from 'react';
import { useRead } from '../app/queries.ts';
import { useStrings } from './strings.ts';

const SHOWN = 6;

/** While a message is only a slash and the start of a name. Tab reaches them. */
export function SkillSuggestions({ text, onPick }: { text: string; onPick: (text: string) => void }): ReactNode {
  const t = useStrings();
  const typed = /^\/(\S*)$/.exec(text)?.[1]?.toLowerCase();
  const { data = [] } = useRead('skills.list', [], { enabled: typed !== undefined });
  const matching = data.filter(
    ({ name, enabled, shadowed }) => enabled && !shadowed && typed !== undefined && name.includes(typed),
  );
  if (matching.length === 0) return null;
  return (
    <div role="group" aria-label={t.title} className="grid grid-cols-1 px-2 pt-1">
      {matching.slice(0, SHOWN).map(({ id, name, description }) => (
        <button
          key={id}
          type="button"
          onClick={() => onPick(`/${name} `)}
          className="flex h-8 items-center gap-3 rounded-lg px-2 -outline-offset-2 hover:bg-hover"
        >
          <span className="font-medium whitespace-nowrap">/{name}</span>
          <span className="truncate text-xs text-faint">{description}</span>
        </button>
      ))}
    </div>
  );
}
