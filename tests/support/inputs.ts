import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect } from 'vitest';
import type { UseThrowaway } from '../../core/sandboxes/throwaway.ts';

/** Documents that are easy to misread, and what any right reading of each holds. */
export const INPUTS: Record<string, RegExp[]> = {
  'equation.docx': [/(½|1\/2) litre/, /√\(?49\)? cm/, /10(⁵|\^5) cells/],
  'equation-box.pptx': [/Order the 40 kW pump by Friday/],
  'filled-form.pdf': [/Thermal camera/, /385/, /☒|☑|\[x\]/],
  'merged.xlsx': [/North,\w+,100\s+\d,North,\w+,200\s+\d,North,\w+,300/, /South,\w+,40\s+\d,South,\w+,50/],
  'empty-fill.xlsx': [/Hinge,14/, /Latch,27/],
  'subtotals.csv': [/North Total,30\s+C,5/],
  'ranges.md': [/3~5天，运费20~30元/],
};

export const readInput = (name: string): Buffer => readFileSync(join(import.meta.dirname, 'inputs', name));

export function expectRightText(name: string, text: string): void {
  for (const pattern of INPUTS[name.split('.', 2).join('.')]!) expect(text, name).toMatch(pattern);
}

/** Those inputs as LibreOffice saves them in other formats, by names such as `equation.docx.odt`. Needs the set `office`. */
export function saveAs(throwaway: UseThrowaway, formats: Record<string, string[]>): Promise<Record<string, Buffer>> {
  return throwaway({ asker: {} }, async (box) => {
    const saved: Record<string, Buffer> = {};
    for (const [name, extensions] of Object.entries(formats)) {
      const path = await box.put(name, Readable.from([readInput(name)]));
      for (const extension of extensions) {
        const script = 'office-convert "$0" "$1" >&2 && cat "$1"';
        const output = box.run('sh', ['-c', script, path, `/tmp/saved.${extension}`], { seconds: 100 });
        saved[`${name}.${extension}`] = await buffer(output);
      }
    }
    return saved;
  });
}
