import { useState, type ReactNode } from 'react';
import type { Brand } from '../../client/index.ts';
import { Checkbox, Field, Input, LITERAL, type ReadField } from '../ui/index.ts';
import { useStrings } from './strings.ts';
import { THEMES } from './themes.ts';

const FONTS = ['headingFont', 'bodyFont', 'chineseFont'] as const;
const BAR_HEIGHTS = ['100%', '74%', '56%', '38%'];

export type Look = Pick<Brand, 'theme' | 'colors' | (typeof FONTS)[number]>;

const splitColors = (text: string): string[] => text.split(/[\s,，;]+/).filter(Boolean);

export function lookOf({ theme, colors, headingFont, bodyFont, chineseFont }: Brand): Look {
  return { theme, colors, headingFont, bodyFont, chineseFont };
}

export function readLook(text: ReadField): Look {
  return {
    theme: text('theme') as Brand['theme'],
    colors: splitColors(text('colors')),
    headingFont: text('headingFont').trim() || null,
    bodyFont: text('bodyFont').trim() || null,
    chineseFont: text('chineseFont').trim() || null,
  };
}

export function LookFields({ shown, editable }: { shown: Look; editable: boolean }): ReactNode {
  const t = useStrings();
  const [theme, setTheme] = useState(shown.theme);
  const [colors, setColors] = useState(shown.colors);
  const headingFont = shown.bodyFont ?? THEMES[theme].headingFont;
  const usual = { ...THEMES[theme], headingFont, chineseFont: 'Microsoft YaHei' };
  return (
    <>
      <fieldset disabled={!editable} className="min-w-0">
        <legend className="mb-1.5 font-medium">{t.theme}</legend>
        <div className="grid gap-3 sm:grid-cols-3">
          {(Object.keys(THEMES) as Brand['theme'][]).map((name) => (
            <Checkbox
              key={name}
              type="radio"
              name="theme"
              value={name}
              defaultChecked={name === shown.theme}
              onChange={() => setTheme(name)}
              className="rounded-xl border bg-raised p-3 has-checked:border-accent [&>span]:flex-1"
              label={
                <>
                  {t.themes[name]}
                  <Sample {...THEMES[name]} />
                </>
              }
            />
          ))}
        </div>
      </fieldset>
      <Field label={t.colors} hint={t.colorsHint}>
        <div className="flex items-center gap-1.5">
          <Input
            {...LITERAL}
            name="colors"
            defaultValue={shown.colors.join(', ')}
            placeholder={usual.colors.slice(0, 2).join(', ')}
            readOnly={!editable}
            onChange={({ target }) => setColors(splitColors(target.value))}
          />
          {[...new Set(colors)].slice(0, 8).map((color) => (
            <span
              key={color}
              className="h-9 w-5 shrink-0 rounded-md border sm:w-9"
              style={{ backgroundColor: `#${color.replace('#', '')}` }}
            />
          ))}
        </div>
      </Field>
      <div className="grid gap-x-3 gap-y-1.5 sm:grid-cols-3">
        {FONTS.map((name) => (
          <Field key={name} label={t[name]}>
            <Input
              {...LITERAL}
              name={name}
              defaultValue={shown[name] ?? ''}
              placeholder={usual[name]}
              readOnly={!editable}
            />
          </Field>
        ))}
        <p className="text-xs text-faint sm:col-span-3">{t.fontsHint}</p>
      </div>
    </>
  );
}

/** A page is white in the console's dark theme too. */
function Sample({ colors, headingFont, bodyFont }: (typeof THEMES)[Brand['theme']]): ReactNode {
  const t = useStrings();
  const fallback = headingFont === 'Cambria' ? 'serif' : 'sans-serif';
  return (
    <span aria-hidden className="-ms-6.5 mt-2.5 block rounded-md border bg-[#fff] p-3 text-[#333]">
      <span
        className="block text-base font-bold"
        style={{ color: colors[0], fontFamily: `${headingFont}, ${fallback}` }}
      >
        {t.sample}
      </span>
      <span className="block truncate text-xs" style={{ fontFamily: `${bodyFont}, sans-serif` }}>
        {t.sampleText}
      </span>
      <span className="mt-2.5 flex h-11 items-end gap-2">
        {colors.map((color, index) => (
          <span key={color} className="flex-1" style={{ backgroundColor: color, height: BAR_HEIGHTS[index] }} />
        ))}
      </span>
    </span>
  );
}
