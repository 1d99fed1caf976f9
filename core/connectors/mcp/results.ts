import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { CallToolResult, ContentBlock, ReadResourceResult } from '@modelcontextprotocol/client';
import { attempt } from '../../../contracts/attempt.ts';
import type { ModelImage } from '../../models/model.ts';
import { isRounded, parseExact } from '../../platform/exact-json.ts';
import { formatBytes, truncate } from '../../platform/text.ts';
import { unpack } from './exact-messages.ts';

export interface Outcome {
  text: string;
  images?: ModelImage[];
  failed?: boolean;
}

type Part = string | ModelImage;

const MAX_TEXT = 2_000_000;
const MAX_IMAGES = 8;
const MAX_IMAGE_BYTES = 3_500_000;
const VIEWABLE = /^image\/(png|jpeg|gif|webp)$/;
const TEXTUAL = /^text\/|[/+](json|xml|yaml)$/;

export function toOutcome(parts: Part[]): Outcome {
  const images = parts.filter((part) => typeof part !== 'string').slice(0, MAX_IMAGES);
  const lines = parts.map((part) => {
    if (typeof part === 'string') return part;
    return images.includes(part) ? `[Image: ${part.mediaType}]` : '[A further image, which is not shown.]';
  });
  return { text: truncate(lines.join('\n'), MAX_TEXT) || '(No output.)', ...(images.length > 0 && { images }) };
}

export function readCallResult({ content, structuredContent, isError }: CallToolResult): Outcome {
  const parts = content.map(readBlock);
  const structured = JSON.stringify(unpack(structuredContent));
  const comparable = compact(structured);
  // Most servers repeat it as text, some as the one field of an object.
  const fields = Object.values(structuredContent ?? {});
  const isRepeat = (part: Part): boolean =>
    typeof part === 'string' && (compact(part) === comparable || (fields.length === 1 && fields[0] === part));
  if (structuredContent !== undefined && !parts.some(isRepeat)) parts.push(structured);
  return { ...toOutcome(parts), failed: isError === true };
}

export function readBlock(block: ContentBlock): Part {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return readBytes(block.mimeType, block.data);
    case 'resource_link':
      return `[Resource ${block.uri}: ${block.description ?? block.name}]`;
    case 'resource':
      return readContents(block.resource);
  }
}

export function readContents(contents: ReadResourceResult['contents'][number]): Part {
  return 'text' in contents ? contents.text : readBytes(contents.mimeType ?? 'application/octet-stream', contents.blob);
}

function readBytes(mediaType: string, base64: string): Part {
  const bytes = Buffer.byteLength(base64, 'base64');
  if (VIEWABLE.test(mediaType) && bytes > 0 && bytes <= MAX_IMAGE_BYTES) return { mediaType, base64 };
  if (TEXTUAL.test(mediaType)) return legacyHookDecode(Buffer.from(base64, 'base64'));
  return `[${formatBytes(bytes)} of ${mediaType}, which cannot be shown.]`;
}

function compact(text: string): string | undefined {
  return attempt(() => JSON.stringify(parseExact(text, isRounded)));
}
