/** By kind. The build takes them from the Python package. */
declare const SECTION_NAMES: Partial<Record<string, string>>;
