import type { SandboxOperation } from '../client/index.ts';
import { printable, report } from './output.ts';

export const DISCARD_UNSAVED = [
  '--discard-unsaved',
  'go on even if the files cannot be saved first, and lose them',
] as const;

export const REPORT_WAITS = { onWait: (reason: string): void => report(printable(reason)) };

export function describeOverwritten({ savedAs }: SandboxOperation): string {
  return savedAs ? `The files as they were before are in ${savedAs}.` : 'The unsaved work was discarded.';
}
