import { useMemo, type ReactNode } from 'react';
import { guessText } from './decode.ts';
import { readDelimited } from './delimited.ts';
import type { LoadedFile } from './file.ts';
import { Grid, SHOWN } from './grid.tsx';
import { SourcePreview } from './text.tsx';

export default function CsvPreview({ file }: { file: LoadedFile }): ReactNode {
  // More than is shown, since blank lines count too and the grid says when it leaves rows out.
  const rows = useMemo(() => readDelimited(guessText(file.bytes) ?? '', SHOWN.rows * 3), [file]);
  return rows.length > 0 ? <Grid rows={rows} /> : <SourcePreview file={file} />;
}
