import type { AddPreviewInput, OpenPreview, Preview, PreviewLink } from '../contracts/previews.ts';
import { route, type Http } from './http.ts';

/** Servers in a sandbox, as a browser sees them. */
export interface Previews {
  list(sandboxId: string): Promise<Preview[]>;
  get(id: string): Promise<Preview>;
  add(sandboxId: string, preview: AddPreviewInput): Promise<Preview>;
  /** Whichever browser follows the link first sees the preview as you. */
  open(id: string, options?: OpenPreview): Promise<PreviewLink>;
  /** For a page that is on screen and asks for nothing. */
  keepAwake(id: string): Promise<Preview>;
  remove(id: string): Promise<void>;
}

export function previews(http: Http): Previews {
  return {
    list: (id) => http.json('GET', route`/sandboxes/${id}/previews`),
    get: (id) => http.json('GET', route`/previews/${id}`),
    add: (id, json) => http.json('POST', route`/sandboxes/${id}/previews`, { json, repeatable: true }),
    open: (id, json = {}) => http.json('POST', route`/previews/${id}/links`, { json, repeatable: true }),
    keepAwake: (id) => http.json('POST', route`/previews/${id}/keep-awake`, { repeatable: true }),
    remove: (id) => http.json('DELETE', route`/previews/${id}`),
  };
}
