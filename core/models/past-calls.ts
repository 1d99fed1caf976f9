import { hash } from 'node:crypto';
import { isJsonObject } from './chat/tool-calls.ts';
import type { ModelImage, PastCall } from './model.ts';

const UNSEEN_IMAGE =
  '\n[The image is left out: the model cannot view it. For the text in an image file, call read_file with ocr=true.]';

/** A message's text and images, as a model that can or cannot see gets them. */
export function asSeen(
  { text, images = [] }: { text: string; images?: ModelImage[] },
  isBlind: boolean,
): { text: string; images: ModelImage[] } {
  return isBlind && images.length > 0 ? { text: text + UNSEEN_IMAGE, images: [] } : { text, images };
}

export const dataUrl = ({ mediaType, base64 }: ModelImage): string => `data:${mediaType};base64,${base64}`;

/** Servers refuse a whole request over one past call that is malformed. Its result tells the model what was wrong. */
export function wellFormed(call: PastCall): { name: string; arguments: string } {
  const name = call.name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';
  return { name, arguments: isJsonObject(call.arguments) ? call.arguments : '{}' };
}

/** Nine letters and digits: the only form that Mistral's templates take, and one that all others do. */
export function inventedId(ourId: string): string {
  return hash('sha256', ourId).slice(0, 9);
}

/** For APIs that want each id once in a whole request: the provider's where that is legal and new, or else ours. */
export function uniqueWireIds(): (ourId: string, providerId?: string | null) => string {
  const ids = new Map<string, string>();
  const taken = new Set<string>();
  return (ourId, providerId) => {
    const usable = providerId && /^[\w-]{1,64}$/.test(providerId) && !taken.has(providerId);
    const id = ids.get(ourId) ?? (usable ? providerId : inventedId(ourId));
    ids.set(ourId, id);
    taken.add(id);
    return id;
  };
}
