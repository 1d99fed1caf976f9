import { expect, test } from 'vitest';
import { formatTable } from '../../cli/output.ts';

test('a cell cannot drive the terminal or start a row of its own', () => {
  const table = formatTable([
    ['NAME', 'STATUS'],
    ['\u001b]0;title\u0007a\u001b[2J\nb\r', 'failed'],
  ]);
  expect(table).toBe('NAME  STATUS\na b   failed');
});
