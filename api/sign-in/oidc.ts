/** Not in better-auth.ts, which is loaded only on first need. */
export const OIDC_PROVIDER = 'oidc';
