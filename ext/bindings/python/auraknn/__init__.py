"""Exact nearest-neighbour search for SQLite: loads the extension into a connection."""

import sqlite3
from pathlib import Path

__all__ = ["load", "loadable_path"]


def loadable_path() -> str:
    """The extension's path, for any SQLite driver. SQLite adds the platform's suffix itself."""
    return str(Path(__file__).resolve().with_name("auraknn"))


def load(connection: sqlite3.Connection) -> None:
    """Loads the extension into the connection, and leaves further extension loading switched off."""
    if not hasattr(connection, "enable_load_extension"):
        raise sqlite3.NotSupportedError(
            "auraknn needs an sqlite3 connection that can load extensions, and this one cannot. Use a Python "
            "from Debian, Homebrew or conda-forge, or build one with --enable-loadable-sqlite-extensions."
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        connection.enable_load_extension(False)
