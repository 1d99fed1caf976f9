/** What the panel shows. With a `path`, that file in place of the tab's list. */
export interface PanelView {
  tab: 'artifacts' | 'files' | 'changes' | 'preview' | 'terminal';
  path?: string;
  /** Which version. By default, the newest. */
  artifactId?: string;
  previewId?: string;
  editing?: boolean;
}
