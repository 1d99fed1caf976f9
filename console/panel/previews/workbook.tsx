import type * as Pdf from 'pdfjs-dist';
import { useState, type ReactNode } from 'react';
import { Failure, Loading, Segments } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';
import { useParsed, type LoadedFile } from './file.ts';
import { PdfPage, usePdf } from './pdf.tsx';

/** `file` is the workbook's rendering, which has a page and a bookmark for each sheet. */
export default function WorkbookPreview({ file }: { file: LoadedFile }): ReactNode {
  const opened = usePdf(file);
  if (!opened) return <Loading />;
  return 'numPages' in opened ? <Sheets file={file} pdf={opened} /> : <Failure error={opened} />;
}

function Sheets({ file, pdf }: { file: LoadedFile; pdf: Pdf.PDFDocumentProxy }): ReactNode {
  const t = useStrings();
  const outline = useParsed(file, () => pdf.getOutline());
  const [chosen, choose] = useState('1');
  const names = Object.fromEntries(
    Array.from({ length: pdf.numPages }, (_, index) => [index + 1, outline?.[index]?.title ?? t.page(index + 1)]),
  );
  return (
    <>
      <div key={chosen} tabIndex={0} className="min-h-0 flex-1 overflow-auto bg-sunken -outline-offset-2">
        <PdfPage pdf={pdf} number={Number(chosen)} actualSize />
      </div>
      <Segments label={t.sheets} options={names} value={chosen} onChange={choose} className="shrink-0 border-t p-1.5" />
    </>
  );
}
