// No zod, since the console imports these values.

/** The files that LibreOffice renders for a preview, by extension. A workbook has one page a sheet. */
export const DOCUMENT_EXTENSIONS = ['docx', 'docm', 'dotx', 'doc', 'odt', 'rtf', 'pptx', 'pptm', 'potx', 'ppt', 'odp'];
export const WORKBOOK_EXTENSIONS = ['xlsx', 'xlsm', 'xltx', 'xlsb', 'xls', 'ods'];
export const MAX_PREVIEW_BYTES = 30 * 2 ** 20;
