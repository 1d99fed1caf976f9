import { parseDocument, stringify } from 'yaml';
import type { WorkspaceFile } from '../contracts/workspace-file.ts';
import { messageOf, Refusal } from '../core/platform/errors.ts';

/** Only the form is checked here. The server knows the sections. */
export function parseWorkspaceFile(bytes: Uint8Array, name: string): WorkspaceFile {
  const refuse = (problem: string): Refusal => new Refusal('invalid', `${name} ${problem}`);
  const text = decode(bytes);
  if (text === undefined) throw refuse('is not UTF-8 or UTF-16 text. Save it as UTF-8.');
  let document: ReturnType<typeof parseDocument>;
  try {
    document = parseDocument(text, { merge: true });
  } catch {
    // The parser lists its other errors, and throws only when it runs out of stack.
    throw refuse('is nested too deeply.');
  }
  // A warning, such as for an unknown tag, means that some value would not be what its author meant.
  const [problem] = [...document.errors, ...document.warnings];
  if (problem?.code === 'MULTIPLE_DOCS') throw refuse('holds several YAML documents. Join them into one.');
  if (problem) throw refuse(`is not valid YAML. ${problem.message.trimEnd()}`);
  let file: unknown;
  try {
    file = JSON.parse(JSON.stringify(document.toJS() ?? {}));
  } catch (error) {
    throw refuse(`is not valid YAML. ${messageOf(error)}`);
  }
  if (typeof file !== 'object' || Array.isArray(file))
    throw refuse('must be a mapping of sections, such as `persona: …`.');
  return file as WorkspaceFile;
}

export function formatWorkspaceFile(file: WorkspaceFile): string {
  return stringify(file, { lineWidth: 0, aliasDuplicateObjects: false });
}

/** `perdure export > file` in Windows PowerShell writes UTF-16. */
function decode(bytes: Uint8Array): string | undefined {
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}
