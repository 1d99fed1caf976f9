/** The cookies of one preview's origin: our pass, and the server's own. */
export interface PreviewCookies {
  readPass(header: string | undefined): string | undefined;
  setPass(token: string): string;
  /** The header for the server, which never sees the pass. */
  withoutPass(header: string | undefined): string | undefined;
  /** A cookie of the server's, kept to this origin and made to work in the console's frame. Undefined to drop it. */
  confine(cookie: string): string | undefined;
}

/** Perdure's own, also those of a console whose cookies a proxy or a browser lets stray here. */
const OURS = /^\s*(__Host-|__Secure-)?perdure[-._]/i;
const REPLACED_ATTRIBUTES = /^\s*(domain|samesite|secure|partitioned)\s*(=|$)/i;

export function cookiesAt({ protocol, hostname }: URL): PreviewCookies {
  // With this prefix, a neighbouring preview cannot plant one of the same name.
  const name = `${protocol === 'https:' ? '__Host-' : ''}perdure-preview`;
  const isSecure = protocol === 'https:' || hostname.endsWith('.localhost');
  // A frame from another site gets cookies only on these terms. The gateway refuses what SameSite would have.
  const terms = isSecure ? 'Secure; SameSite=None; Partitioned' : 'SameSite=Lax';
  const split = (header = ''): string[] => header.split(/;\s*/).filter(Boolean);

  return {
    readPass: (header) =>
      split(header)
        .find((pair) => pair.startsWith(`${name}=`))
        ?.slice(name.length + 1),
    setPass: (token) => `${name}=${token}; Path=/; HttpOnly; ${terms}`,
    withoutPass: (header) =>
      split(header)
        .filter((pair) => !OURS.test(pair))
        .join('; ') || undefined,
    confine(cookie) {
      const [pair = '', ...attributes] = cookie.split(';');
      if (OURS.test(pair)) return undefined;
      return [pair, ...attributes.filter((each) => !REPLACED_ATTRIBUTES.test(each)), ` ${terms}`].join(';');
    },
  };
}
