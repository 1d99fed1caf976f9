import type { FileVersions } from '../conversations/messages.ts';

type Part = NonNullable<FileVersions['part']>;

/** The versions of files that the model knew when it wrote a reply, and those that the reply's own calls have made. */
export function seenFiles(entries: { message: { id: string }; files?: FileVersions }[], replyId: string): string[] {
  const seen = new Set<string | undefined>();
  const parts: Part[] = [];
  let isUnread = false;
  for (const { message, files: { shown = [], part, changed } = {} } of entries) {
    isUnread ||= message.id === replyId;
    for (const version of isUnread ? [] : shown) seen.add(version);
    if (part && !isUnread) {
      parts.push(part);
      if (coverAll(parts.filter(({ version }) => version === part.version))) seen.add(part.version);
    }
    if (changed && (!changed.before || seen.has(changed.before))) seen.add(changed.after);
  }
  return [...seen].filter((version) => version !== undefined);
}

function coverAll(parts: Part[]): boolean {
  let unread = 1;
  for (const { first, next = first, ends } of parts.toSorted((one, other) => one.first - other.first)) {
    if (first > unread) return false;
    if (ends) return true;
    unread = Math.max(unread, next);
  }
  return false;
}
