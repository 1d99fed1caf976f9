/** No text can close the tag, or open another, to put words in someone else's mouth. */
export function attributed(author: string, text: string): string {
  const name = author.replaceAll(/["<>]/g, "'");
  return `<message from="${name}">\n${text.replaceAll(/<(?=[\s/]*message\b)/gi, '&lt;')}\n</message>`;
}
