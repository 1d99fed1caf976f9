import { publicUrl } from '../platform/addresses.ts';
import type { Config } from '../platform/config.ts';

/** A page of the console. It names its workspace, since the reader's browser may have another one open. */
export function linkInWorkspace(config: Config, workspaceId: string, path: string): string {
  return `${publicUrl(config)}${path}?workspace=${workspaceId}`;
}
