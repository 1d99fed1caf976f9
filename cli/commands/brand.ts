import type { Brand, BrandFileKind } from '../../contracts/brand.ts';
import type { Cli } from '../command.ts';
import { UsageError } from '../exit.ts';
import { saveDownload } from '../local-files.ts';
import { print } from '../output.ts';

const FILES: Record<string, BrandFileKind> = {
  logo: 'logo',
  'slides-template': 'slidesTemplate',
  'report-template': 'reportTemplate',
};

export function addBrandCommands(program: Cli): void {
  const brand = program.sub('brand', 'Choose the look of decks, reports, charts and pages');
  brand.sub('show', 'Print the brand', { isDefault: true }).result((client) => client.settings.brand(), show);

  brand
    .sub('set', 'Change what is given, and keep the rest; "none" removes a value')
    .choice('--theme <name>', 'what the rest builds on', ['harbor', 'ledger', 'signal'])
    .option('--colors <list>', 'the main one, a second for highlights, and more for charts: 17406D,E0912F')
    .option('--heading-font <name>', 'as Office names it')
    .option('--body-font <name>', 'as Office names it')
    .option('--chinese-font <name>', 'as Office names it')
    .option('--logo <file>', 'a PNG or JPEG for a white page')
    .option('--slides-template <file>', 'a .pptx or .potx')
    .option('--report-template <file>', 'a .docx or .dotx')
    .result(async (client, { json: _json, ...options }: Record<string, string>) => {
      const changes = Object.entries(options).map(([name, value]) => [name, toValue(name, value)] as const);
      if (changes.length === 0) throw new UsageError('Name what to change, such as --logo logo.png.');
      const { withUploadedFiles } = await import('../brand-files.ts');
      return client.settings.setBrand(await withUploadedFiles(client, Object.fromEntries(changes)));
    }, show);

  brand
    .sub('get', 'Download the logo or a template')
    .argument('<what>', Object.keys(FILES).join(', '))
    .option('-o, --output <path>', 'a file, a folder, or - for standard output')
    .option('--force', 'replace a file of that name')
    .remote(async (client, what: string, options: { output?: string; force?: boolean }) => {
      const kind = FILES[what];
      if (!Object.hasOwn(FILES, what) || !kind) throw new UsageError(`Name one of ${Object.keys(FILES).join(', ')}.`);
      const file = (await client.settings.brand())[kind];
      await saveDownload(await client.brandFiles.download(kind), file?.name ?? what, options);
    });
}

function toValue(name: string, given: string): string | string[] | null {
  if (name === 'colors') return given === 'none' ? [] : given.split(/[\s,，;]+/).filter(Boolean);
  return given === 'none' ? null : given;
}

function show(brand: Brand): void {
  const lines = {
    Theme: brand.theme,
    Colours: brand.colors.join(' '),
    'Heading font': brand.headingFont,
    'Body font': brand.bodyFont,
    'Chinese font': brand.chineseFont,
    Logo: brand.logo?.name,
    'Slides template': brand.slidesTemplate?.name,
    'Report template': brand.reportTemplate?.name,
  };
  for (const [label, value] of Object.entries(lines)) print(`${label.padEnd(17)}${value || '-'}`);
}
