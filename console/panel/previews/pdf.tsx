import type * as Pdf from 'pdfjs-dist';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { Failure, Loading } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';
import type { LoadedFile } from './file.ts';

// As their makers built them, which keeps our own build short.
const LIBRARY = new URL('pdfjs-dist/legacy/build/pdf.min.mjs', import.meta.url).href;
const WORKER = new URL('pdfjs-dist/legacy/build/pdf.worker.min.mjs', import.meta.url).href;
/** Still sharp when the panel is widened. Shrunk by more, a canvas loses the thin strokes of its letters. */
const OVERSAMPLING = 2;
const PIXELS_A_POINT = 4 / 3;
/** Safari draws no larger canvas. */
const MOST_PIXELS = 16e6;

/** `page` is the one to begin at. */
export default function PdfPreview({ file, page }: { file: LoadedFile; page?: number }): ReactNode {
  const opened = usePdf(file);
  if (!opened) return <Loading />;
  if (!('numPages' in opened)) return <Failure error={opened} />;
  return (
    <div className="grid flex-1 grid-cols-1 content-start gap-4 bg-sunken p-4">
      {Array.from({ length: opened.numPages }, (_, index) => (
        <PdfPage key={index} pdf={opened} number={index + 1} isWanted={index + 1 === page} />
      ))}
    </div>
  );
}

export function usePdf(file: LoadedFile): Pdf.PDFDocumentProxy | Error | undefined {
  const [opened, setOpened] = useState<Pdf.PDFDocumentProxy | Error>();
  useEffect(() => {
    const opening = open(file);
    opening.then(({ promise }) => promise).then(setOpened, setOpened);
    return () => void opening.then((task) => task.destroy()).catch(() => {});
  }, [file]);
  return opened;
}

async function open({ bytes }: LoadedFile): Promise<Pdf.PDFDocumentLoadingTask> {
  const library = (await import(/* @vite-ignore */ LIBRARY)) as typeof Pdf;
  library.GlobalWorkerOptions.workerSrc = WORKER;
  // A copy, because the worker takes the bytes away.
  return library.getDocument({ data: bytes.slice(), cMapUrl: '/pdf/cmaps/', wasmUrl: '/pdf/wasm/' });
}

interface PageProps {
  pdf: Pdf.PDFDocumentProxy;
  number: number;
  isWanted?: boolean;
  /** At its own size, however wide the panel is. */
  actualSize?: boolean;
}

interface Drawn {
  viewport: Pdf.PageViewport;
  texts: { str: string; transform: number[]; width: number }[];
}

/** Drawn when it first scrolls into view. */
export function PdfPage({ pdf, number, isWanted, actualSize = false }: PageProps): ReactNode {
  const t = useStrings();
  const target = useRef<HTMLCanvasElement>(null);
  const [drawn, setDrawn] = useState<Drawn | Error>();
  useEffect(() => {
    const canvas = target.current;
    if (!canvas) return undefined;
    const watching = new IntersectionObserver((seen) => {
      if (!seen.at(-1)?.isIntersecting) return;
      watching.disconnect();
      draw(pdf, number, canvas, actualSize).then(setDrawn, setDrawn);
    });
    watching.observe(canvas);
    return () => watching.disconnect();
  }, [pdf, number, actualSize]);
  useEffect(() => {
    // Again once it is drawn: by then the page above it has taken its own shape, and has moved it.
    if (isWanted) target.current?.parentElement?.scrollIntoView();
  }, [isWanted, drawn]);
  if (drawn && !('texts' in drawn)) return <Failure error={drawn} />;
  return (
    <figure
      aria-label={t.page(number)}
      className="relative scroll-mt-14"
      style={actualSize && drawn ? { width: `${drawn.viewport.width}pt` } : undefined}
    >
      <canvas ref={target} width={21} height={30} className="w-full rounded-sm bg-white shadow-card" />
      {drawn && <TextOver {...drawn} />}
    </figure>
  );
}

/** Invisible, for selecting, searching and screen readers. */
function TextOver({ viewport, texts }: Drawn): ReactNode {
  return (
    <svg viewBox={`0 0 ${viewport.width} ${viewport.height}`} className="absolute inset-0 size-full fill-transparent">
      <g transform={`matrix(${viewport.transform.join(' ')})`}>
        {texts.map(({ str, transform, width }, index) => (
          <text
            key={index}
            transform={`matrix(${transform.join(' ')}) scale(1 -1)`}
            fontSize={1}
            textLength={width / Math.hypot(...transform.slice(0, 2))}
            lengthAdjust="spacingAndGlyphs"
          >
            {str}
          </text>
        ))}
      </g>
    </svg>
  );
}

async function draw(
  pdf: Pdf.PDFDocumentProxy,
  number: number,
  canvas: HTMLCanvasElement,
  actualSize: boolean,
): Promise<Drawn> {
  const page = await pdf.getPage(number);
  const own = page.getViewport({ scale: 1 });
  const wanted = actualSize
    ? PIXELS_A_POINT * devicePixelRatio
    : (canvas.clientWidth * Math.max(OVERSAMPLING, devicePixelRatio)) / own.width;
  const viewport = page.getViewport({ scale: Math.min(wanted, Math.sqrt(MOST_PIXELS / (own.width * own.height))) });
  Object.assign(canvas, { width: viewport.width, height: viewport.height });
  await page.render({ canvas, viewport }).promise;
  const { items } = await page.getTextContent();
  return { viewport: own, texts: items.filter((item) => 'str' in item).filter(({ str }) => str.trim()) };
}
