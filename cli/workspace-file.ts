import { parseDocument, stringify } from 'yaml';
import type { WorkspaceFile } from '../contracts/workspace-file.ts';
import { messageOf, Refusal } from '../core/platform/errors.ts';

/** Only the form is checked here. The server knows the sections. */
export function parseWorkspaceFile(text: string, name: string): WorkspaceFile {
  const refuse = (problem: string): Refusal => new Refusal('invalid', `${name} ${problem}`);
  let document: ReturnType<typeof parseDocument>;
  try {
    document = parseDocument(text.replaceAll(/\r\n?/g, '\n'), { merge: true });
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
