import { z } from 'zod';

export const BrandFileKind = z.enum(['logo', 'slidesTemplate', 'reportTemplate']);
export type BrandFileKind = z.infer<typeof BrandFileKind>;

const FileName = z
  .string()
  .min(1)
  .max(255)
  .regex(/^\P{Cc}*$/u, 'A name has no control characters.');

export const BrandFile = z.strictObject(
  { name: FileName, sha256: z.string().regex(/^[0-9a-f]{64}$/) },
  'Give what uploading the file returned. Only `perdure apply` takes a path.',
);
export type BrandFile = z.infer<typeof BrandFile>;

export const UploadBrandFileQuery = z.object({ kind: BrandFileKind, name: FileName });

// Unquoted, YAML reads #17406D as a comment and 174060 as a number.
const COLOR = 'Write a colour as "#17406D", in quotes.';

const Color = z
  .string(COLOR)
  .trim()
  .regex(/^#?(?:[0-9a-f]{3}){1,2}$/i, COLOR)
  .overwrite((given) => {
    const digits = given.replace('#', '').toUpperCase();
    return `#${digits.length === 3 ? digits.replaceAll(/./g, '$&$&') : digits}`;
  });

const Font = z
  .string()
  .trim()
  .min(1)
  .max(64)
  .regex(/^[\p{L}\p{M}\p{N} ._+()-]*$/u, 'Name one font as Office does, such as Georgia.')
  .nullable();

/** What is null or empty follows a template, or else the theme. */
export const Brand = z.strictObject({
  theme: z.enum(['harbor', 'ledger', 'signal']),
  colors: z.array(Color).max(8).describe('The main one, a second for highlights, and more for charts.'),
  headingFont: Font,
  bodyFont: Font,
  chineseFont: Font,
  logo: BrandFile.nullable().describe('A PNG or JPEG for a white page.'),
  slidesTemplate: BrandFile.nullable().describe('A .pptx or .potx.'),
  reportTemplate: BrandFile.nullable().describe('A .docx or .dotx.'),
});
export type Brand = z.infer<typeof Brand>;
