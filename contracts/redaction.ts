import { RE2JS } from 're2js';
import { RedactionPatterns } from './secrets.ts';

export const CheckedPatterns = RedactionPatterns.superRefine((patterns, context) => {
  for (const [index, pattern] of patterns.entries()) {
    const message = problemOf(pattern);
    if (message) context.addIssue({ code: 'custom', path: [index], message });
  }
});

function problemOf(pattern: string): string | undefined {
  try {
    return RE2JS.compile(pattern).matches('') ? 'It matches empty text. Use + in place of *.' : undefined;
  } catch (error) {
    return `It is no RE2 pattern, which has no look-around or back-references (${(error as Error).message}).`;
  }
}
