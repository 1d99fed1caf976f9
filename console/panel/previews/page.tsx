import { use, type ReactNode } from 'react';
import { toDataUrl } from '../../app/files.ts';
import { LinkedFilesContext, readLinked } from '../../markdown/links.tsx';
import { targetOf } from '../../markdown/targets.ts';
import { Notice } from '../../ui/index.ts';
import { useStrings } from '../strings.ts';
import { guessText } from './decode.ts';
import { useParsed, type LoadedFile } from './file.ts';
import { IsolatedFrame } from './frame.tsx';

const PARTS = 'img[src], script[src], link[rel=stylesheet][href]';
const MOST_PARTS = 100;

export function PagePreview({ file }: { file: LoadedFile }): ReactNode {
  const t = useStrings();
  const files = use(LinkedFilesContext);
  const read = files && ((path: string) => readLinked(files, path));
  const { html, hosts } = useParsed(file, () => assemble(guessText(file.bytes) ?? '', files?.folder, read));
  return (
    <>
      {hosts.length > 0 && <Notice className="m-3">{t.offline(hosts.join(', '))}</Notice>}
      <IsolatedFrame title={file.path} html={html} />
    </>
  );
}

/** The frame can fetch nothing, so the sandbox's files that a page names are put into it. `hosts` has the rest. */
async function assemble(
  source: string,
  folder?: string,
  read?: (path: string) => Promise<Blob>,
): Promise<{ html: string; hosts: string[] }> {
  // A parsed document runs and loads nothing.
  const page = new DOMParser().parseFromString(source, 'text/html');
  const hosts = new Set<string>();

  async function embed(part: Element): Promise<void> {
    const attribute = part.localName === 'link' ? 'href' : 'src';
    const target = targetOf(part.getAttribute(attribute)?.replace(/^\/\//, 'https://') ?? '', folder);
    if (target.kind === 'web') hosts.add(target.url.host);
    // A missing file is missing from the page too, as it would be anywhere else.
    const blob = target.kind === 'file' ? await read?.(target.path).catch(() => undefined) : undefined;
    if (blob) part.setAttribute(attribute, await toDataUrl(blob));
  }

  await Promise.all([...page.querySelectorAll(PARTS)].slice(0, MOST_PARTS).map(embed));
  return { html: (page.doctype ? '<!doctype html>' : '') + page.documentElement.outerHTML, hosts: [...hosts] };
}
