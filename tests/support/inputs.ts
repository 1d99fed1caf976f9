import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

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
  for (const pattern of INPUTS[name]!) expect(text, name).toMatch(pattern);
}
