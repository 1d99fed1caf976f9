import { deflateSync } from 'node:zlib';

export const latin = (text: string) => `BT /F1 12 Tf 72 720 Td (${text}) Tj ET`;
/** In a font that is not embedded, so that its text can be read only through a character map. */
export const chinese = (gbkHex: string) => `BT /F2 12 Tf 72 720 Td <${gbkHex}> Tj ET`;
/** For the trailer of a PDF that needs a password. */
export const LOCK = `/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`;

const FONTS = `/Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>
  /F2 << /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /GBK-EUC-H /DescendantFonts [<<
    /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light
    /FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >>
    /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 2 >> >>] >> >>`;

/** A PDF with a page for each content stream. */
export function pdfOf(pages: (string | Buffer)[], trailer = ''): Buffer {
  const kids = pages.map((_, index) => `${4 + 2 * index} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${kids}] /MediaBox [0 0 612 792] /Resources << ${FONTS} >> >>`,
    '<< /Title (Annual report) >>',
    ...pages.flatMap((content, index) => {
      const packed = deflateSync(content, { level: 1 }).toString('latin1');
      return [
        `<< /Type /Page /Parent 2 0 R /Contents ${5 + 2 * index} 0 R >>`,
        `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 3 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, 'latin1');
}
