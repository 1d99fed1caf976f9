import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect } from 'vitest';
import { fetchSet } from '../../core/sandboxes/on-need/fetch.ts';
import { findSet } from '../../core/sandboxes/on-need/sets.ts';
import { onEachBackend } from '../sandbox/backends.ts';
import { FETCH_MS, fetchPrograms } from '../support/programs.ts';
import type { TestSandbox } from '../support/sandbox.ts';

const MAKE_FILES = readFileSync(join(import.meta.dirname, 'make-office-files.py'), 'utf8');
/** In the sandbox. It logs what it is asked for. */
const SITE_PORT = 8998;
const ENGINE = 'pgrep -x soffice.bin';

beforeAll(() => fetchPrograms('office', 'extras'), FETCH_MS);

/** Makes the documents once for a sandbox, and gives a shell in their folder. */
async function withDocuments(sandbox: TestSandbox): Promise<(command: string) => Promise<string>> {
  await sandbox.call().write('/tmp/make.py', MAKE_FILES);
  await sandbox.sh(
    `test -d /tmp/in || { mkdir /tmp/in; cd /tmp/in; python ../make.py http://127.0.0.1:${SITE_PORT}; }`,
  );
  return (command) => sandbox.sh(`cd /tmp/in; ${command}`);
}

onEachBackend((test, settings) => {
  test('one warm LibreOffice draws slides, with hidden ones counted', { timeout: 300_000 }, async ({ sandbox }) => {
    await fetchSet(sandbox.backend, findSet('office'), () => {});
    const sh = await withDocuments(sandbox);
    const engine = await sh(`office-convert deck.pptx ~/slide.png --pages 2-9; ${ENGINE}`);
    const text = await sh('office-convert deck.pptx ~/third.pdf --pages 3; pdftotext ~/third.pdf -');
    expect(text).toMatch(/^3\n+第三页\n.*Lisbon.*Oslo/s);
    expect(await sh(ENGINE)).toBe(engine);
    expect(await sh('ls -A ~')).toBe('slide-2.png\nslide-3.png\nslide-4.png\nthird.pdf\n');
    expect(await sh('command -v soffice')).toBe('/perdure/agent/on-need/bin/soffice\n');
  });

  // The rest is the same programs, whatever they run in.
  if (settings.PERDURE_SANDBOX !== 'bubblewrap') return;

  test("Office's fonts get their twins, formulas are computed, and no link or macro is followed", async ({
    sandbox,
  }) => {
    const sh = await withDocuments(sandbox);
    await sh(`python -m http.server ${SITE_PORT} -b 127.0.0.1 >/dev/null 2>/tmp/asked &
      until curl -s 127.0.0.1:${SITE_PORT}/ready >/dev/null; do sleep 0.1; done`);
    const fonts = await sh('office-convert letter.docx ~/letter.pdf; pdffonts ~/letter.pdf');
    expect(fonts.match(/(?<=\+)[A-Za-z]+/g)?.sort()).toEqual([
      'Caladea',
      'Carlito',
      'LiberationSans',
      'LiberationSerif',
      'NotoSansCJKsc',
    ]);
    expect(await sh('pdfimages -list ~/letter.pdf | tail -n +3')).toBe('');
    expect(await sh('office-convert stale.xlsx ~/a.csv; cat ~/a.csv')).toMatch(/^20,22,42,22,/);
    expect((await sh('office-convert macro.fodt ~/a.txt; cat ~/a.txt')).trim()).toBe('As saved');
    await sh('office-convert page.html ~/page.pdf');
    expect((await sh('cat /tmp/asked')).match(/"[A-Z]+ \S+/g)).toEqual(['"GET /ready']);
  });

  test('a slide that is drawn alone looks as it does in the whole deck', async ({ sandbox }) => {
    const sh = await withDocuments(sandbox);
    await sh('office-convert deck.pptx ~/whole.pdf && office-convert ~/whole.pdf ~/whole.png --pages 3');
    await sh('office-convert deck.pptx ~/alone.png --pages 3');
    expect(await sh('cmp ~/alone.png ~/whole.png && echo same')).toBe('same\n');
  });

  test('pandas writes Parquet although it started before PyArrow was fetched', async ({ sandbox }) => {
    const script = `
import sys, sitecustomize
path = sys.path[:]
sys.path[:] = [folder for folder in path if '/programs/' not in folder]
import pandas
assert 'pyarrow' not in sys.modules
sys.path[:] = path
sitecustomize.fetch('extras')
pandas.DataFrame({'town': ['Oslo']}).to_parquet('a.parquet')
print(pandas.read_parquet('a.parquet').town[0])`;
    await sandbox.call().write('script.py', script);
    expect(await sandbox.sh('python script.py')).toBe('Oslo\n');
  });

  test('a file that cannot be converted is named with the cause, and the target stays', async ({ sandbox }) => {
    const sh = await withDocuments(sandbox);
    await sh('echo kept | tee ~/a.pdf ~/a.docx');
    const causes = {
      'cut.docx ~/a.pdf': 'cut.docx is damaged',
      'words.docx ~/a.pdf': 'words.docx is damaged',
      'empty.xlsx ~/a.pdf': 'empty.xlsx is empty',
      'absent.docx ~/a.pdf': 'There is no file absent.docx',
      'deck.pptx ~/a.pdf --pages 7': 'deck.pptx has no page 7',
      'deck.pptx ~/a.docx': 'deck.pptx is a presentation',
    };
    for (const [given, cause] of Object.entries(causes)) expect(await sh(`! office-convert ${given}`)).toContain(cause);
    expect(await sh('cat ~/*')).toBe('kept\nkept\n');
  });

  test('a conversion works after LibreOffice was killed, and reads a CSV as Excel saves it', async ({ sandbox }) => {
    const sh = await withDocuments(sandbox);
    const convert = 'office-convert semicolons.csv ~/a.csv';
    const table = await sh(`${convert} && rm ~/a.csv && kill -9 $(${ENGINE}) && ${convert} && cat ~/a.csv`);
    expect(table).toBe('Ort,Größe,Note\nKöln,12,=1+1\nBonn,7,x\n');
  });

  test("other agents' skills find their libraries, and a soffice of their own", async ({ sandbox }) => {
    const sh = await withDocuments(sandbox);
    const modules = [...findSet('extras').modules, 'bs4', 'defusedxml'].join();
    const packages = ['docx', 'pdf-lib', 'pptxgenjs', 'react-dom/server', 'react-icons/fa', 'sharp'];
    await sh(`python -c 'import ${modules}' && node -e '${JSON.stringify(packages)}.forEach((name) => require(name))'`);
    await sh('soffice --headless --convert-to odt --outdir ~ letter.docx');
    expect(await sh('pandoc ~/letter.odt -t plain')).toContain('中文');
  });
});
