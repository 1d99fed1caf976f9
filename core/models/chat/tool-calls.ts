import { attempt } from '../../../contracts/attempt.ts';
import type { ProposedCall } from '../model.ts';
import type { CallDelta } from './chunks.ts';

export interface OpenCall extends ProposedCall {
  index: number | undefined;
}

/**
 * Adds a streamed piece to its call. `index` should say which call that is, but servers leave it out, send 0 for all
 * calls, leave out ids, or repeat id and name in every piece; so the content has a say as well.
 */
export function addCallDelta(calls: OpenCall[], delta: CallDelta): void {
  const { index, id } = delta;
  const name = delta.function?.name ?? '';
  const written = delta.function?.arguments ?? '';
  const piece = typeof written === 'string' ? written : JSON.stringify(written);

  const hasIndex = (candidate: OpenCall): boolean => index === undefined || candidate.index === index;
  const named = id ? calls.findLast((candidate) => candidate.providerId === id && hasIndex(candidate)) : undefined;
  let call = named ?? calls.findLast(hasIndex);
  const sameId = Boolean(id) && id === call?.providerId;

  if (!call || (name && call.name && namesAnother(call, name, id))) {
    call = { index, providerId: null, name, arguments: '' };
    calls.push(call);
  } else if (piece.trimStart().startsWith('{') && isJsonObject(call.arguments)) {
    // A placeholder, or a closing repeat of the whole, is replaced: it must not run the command a second time.
    const replaces = (call.arguments === '{}' && !name) || (call.arguments === piece && (sameId || !name));
    if (replaces) call.arguments = '';
    else calls.push((call = { index, providerId: null, name: call.name, arguments: '' }));
  }

  call.providerId ??= id || null;
  call.name ||= name;
  call.arguments += piece;
  if (delta.extra_content) call.providerState = { extra_content: delta.extra_content };
}

function namesAnother(call: OpenCall, name: string, id: string | undefined): boolean {
  return name !== call.name || Boolean(id && call.providerId && id !== call.providerId);
}

export function finishCalls(calls: OpenCall[]): ProposedCall[] {
  return calls
    .filter((call) => call.name || call.arguments)
    .map((call) => ({
      providerId: call.providerId,
      name: call.name,
      arguments: call.arguments.trim() ? call.arguments : '{}',
      ...(call.providerState && { providerState: call.providerState }),
    }));
}

export function isJsonObject(text: string): boolean {
  return text.trimEnd().endsWith('}') && attempt(() => JSON.parse(text) as unknown) !== undefined;
}
