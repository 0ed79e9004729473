/** The absolute path of the extension, for any SQLite driver. */
export function getLoadablePath(): string;

/** Loads the extension into a connection, such as a better-sqlite3 Database. */
export function load(db: { loadExtension(path: string): unknown }): void;
