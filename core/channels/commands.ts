export type Command = { name: 'link'; code: string } | { name: 'stop' | 'new' | 'help' | 'unlink' };

const WORDS = new Map<string, Exclude<Command['name'], 'link'>>([
  ['stop', 'stop'],
  ['停止', 'stop'],
  ['new', 'new'],
  ['新对话', 'new'],
  ['help', 'help'],
  ['帮助', 'help'],
  ['unlink', 'unlink'],
  ['解绑', 'unlink'],
]);

const CODE = /\b\w{4}-\w{4}-\w{4}\b/g;

/** Whatever could be a link code, wherever it stands. */
export function findCodes(text: string): string[] {
  return text.match(CODE) ?? [];
}

/** A whole message of one word. The slash is optional, because Slack keeps messages that start with one to itself. */
export function readCommand(text: string): Command | undefined {
  // Copying from a page can bring its formatting along.
  const plain = text.replaceAll(/[`*]/g, '').trim().replace(/^\//, '').toLowerCase();
  const code = /^link\s+(\w{4}-\w{4}-\w{4})$/.exec(plain)?.[1];
  if (code) return { name: 'link', code };
  const name = WORDS.get(plain.replace(/[.!。！]$/, ''));
  return name && { name };
}
