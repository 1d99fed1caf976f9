import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { useMemo, useState, type ReactNode } from 'react';
import type { WholeDocument } from '../../client/index.ts';
import { describePlace, fragmentOf } from '../../contracts/places.ts';
import { extensionOf } from '../app/files.ts';
import { Markdown } from '../markdown/markdown.tsx';
import { readDelimited } from '../panel/previews/delimited.ts';
import { Button } from '../ui/index.ts';
import { sectionsOf, type Section } from './sections.ts';
import { useStrings } from './strings.ts';

/** How much is shown before and after the place that was asked for, and added by each press. */
const SHOWN_CHARACTERS = 50_000;
/** The formats that the reader gives as Markdown. In any other, a star is a star. */
const MARKED_UP = /^(md|markdown|x?html?|epub|rtf|(doc|dot|ppt|pot|pps|xls|xlt)[xmb]?|od[tsp])$/;

const scrollTo = (element: HTMLElement | null): void => element?.scrollIntoView();

/** `target` is the character to show and mark, if a link named one. */
export function DocumentText({ document, target }: { document: WholeDocument; target?: number }): ReactNode {
  const t = useStrings();
  const sections = useMemo(() => sectionsOf(document, target ?? 0), [document, target]);
  const marked = target === undefined ? undefined : sections.findLast(({ from }) => from <= target);
  const start = marked?.from ?? 0;
  const [[first, last], setSpan] = useState([start - SHOWN_CHARACTERS / 2, start + SHOWN_CHARACTERS]);
  const shown = sections.filter(({ from }) => from >= first && from <= last);
  const more = (label: string, span: [number, number]): ReactNode => (
    <Button variant="ghost" size="sm" onClick={() => setSpan(span)}>
      {label}
    </Button>
  );
  return (
    <div className="grid grid-cols-1 gap-3">
      {shown[0] !== sections[0] && more(t.showEarlier, [first - SHOWN_CHARACTERS, last])}
      {shown.map((section) => (
        <section
          key={section.from}
          ref={section === marked ? scrollTo : undefined}
          aria-current={section === marked ? 'location' : undefined}
          className={clsx(
            'scroll-mt-[45dvh] border-s-2 ps-4',
            section === marked ? 'border-accent' : 'border-transparent',
          )}
        >
          <SectionText section={section} name={section.member ?? document.original?.name ?? document.name} />
        </section>
      ))}
      {shown.at(-1) !== sections.at(-1) && more(t.showMore, [first, last + SHOWN_CHARACTERS])}
    </div>
  );
}

function SectionText({ section, name }: { section: Section; name: string }): ReactNode {
  const t = useStrings();
  const place = section.begins && describePlace(section, t.places);
  const hash = fragmentOf({ ...section, from: undefined }).slice(1);
  return (
    <>
      {place && (
        <p className="mt-2 mb-1.5 text-xs font-medium text-faint first-letter:uppercase">
          <Link to="." hash={hash} replace className="hover:underline">
            {place}
          </Link>
        </p>
      )}
      <Body section={section} name={name} />
    </>
  );
}

function Body({ section: { text, sheet }, name }: { section: Section; name: string }): ReactNode {
  if (sheet !== undefined) return <Sheet text={text} />;
  if (MARKED_UP.test(extensionOf(name))) return <Markdown text={text} />;
  return <p className="whitespace-pre-wrap wrap-anywhere">{text.trimEnd()}</p>;
}

/** The reader gives a sheet as CSV, with each row's number first. */
function Sheet({ text }: { text: string }): ReactNode {
  const rows = useMemo(() => readDelimited(`sep=,\n${text}`, 0), [text]);
  return (
    <div tabIndex={0} className="overflow-x-auto">
      <table className="tabular-nums">
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} className="border-b">
              {row.map((cell, column) => (
                <td key={column} className={clsx('px-3 py-1', (column === 0 || row[0] === 'row') && 'text-faint')}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
