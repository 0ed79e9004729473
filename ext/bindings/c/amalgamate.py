"""Joins the extension into one C file, written to standard output.

Usage: amalgamate.py INCLUDE_DIR[:INCLUDE_DIR...] SOURCE.c...

A name local to a source file gains that file's path as a prefix, so that files cannot collide with each
other. A name shared between files gains "auraknn_", so that it cannot collide with the host program's.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROLOGUE = Path(__file__).with_name("prologue.h")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include "(.+)".*\n', re.MULTILINE)
DEFINE = re.compile(r"^[ \t]*#[ \t]*define (\w+)", re.MULTILINE)
GUARD = re.compile(r"^#ifndef (\w+_H)\n#define \1$", re.MULTILINE)
TAG = re.compile(r"\bstruct (\w+)")
DIRECTIVE = re.compile(r"^#ifdef __cplusplus\n.*|^[ \t]*#(?:.*\\\n)*.*", re.MULTILINE)
TOKEN = re.compile(r"""//.*|/\*[\s\S]*?\*/|\#include.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|->|\S""")
AFTER_DECLARATOR = {"(", "[", "{", "=", ",", ";", "__attribute__"}
KEYWORDS = {"__attribute__", "__declspec", "_Alignas", "_Atomic", "_Static_assert", "enum", "struct", "union"}


def scan(text: str) -> Iterator[tuple[re.Match[str], list[str], tuple[str, ...]]]:
    """Yields each token, the words from two before it to two after it, and the brackets open around it.

    The brace of an enum's body is given as "enum", and that of a struct's or union's as "struct".
    """
    tokens = [token for token in TOKEN.finditer(text) if not token[0].startswith(("//", "/*"))]
    words = ["", "", *(token[0] for token in tokens), "", ""]
    brackets: list[str] = []
    for position, token in enumerate(tokens):
        near = words[position:position + 5]
        yield token, near, tuple(brackets)
        if token[0] == "{" and "enum" in near[:2]:
            brackets.append("enum")
        elif token[0] == "{" and {"struct", "union"} & set(near[:2]):
            brackets.append("struct")
        elif token[0] in ("(", "[", "{"):
            brackets.append(token[0])
        elif token[0] in (")", "]", "}"):
            brackets.pop()


def declared_names(text: str) -> set[str]:
    """The functions, variables, types, tags and enumerators that the text declares at file scope."""
    names = set()
    for _, (second_before, before, word, after, second_after), brackets in scan(DIRECTIVE.sub("", text)):
        if not word.isidentifier() or word in KEYWORDS:
            continue
        if not brackets:
            is_macro = word.isupper() and after in ("(", ";")
            is_declarator = after in AFTER_DECLARATOR and (after, second_after) != ("(", "*")
            declares = is_declarator and not is_macro and before not in ("=", "&")
        elif brackets == ("(",):
            declares = (second_before, before, after) == ("(", "*", ")")
        else:
            declares = brackets == ("enum",) and before in ("{", ",")
        if declares:
            names.add(word)
    return names


def rename(text: str, new_names: dict[str, str]) -> str:
    """Replaces identifiers, though not a struct member that merely shares a spelling with one."""
    pieces, done = [], 0
    for token, (_, before, word, _, _), brackets in scan(text):
        is_member = before in (".", "->") or ("struct" in brackets and word.islower())
        if word in new_names and not is_member:
            pieces += [text[done:token.start()], new_names[word]]
            done = token.end()
    return "".join(pieces) + text[done:]


class Tree:
    """Reads the project's files, and keeps each header that they include, after those that it needs."""

    def __init__(self, include_dirs: list[Path]) -> None:
        self.include_dirs = include_dirs
        self.headers: dict[str, str] = {}
        self.visible_names: dict[str, set[str]] = {}

    def find(self, name: str) -> Path:
        for directory in self.include_dirs:
            if (directory / name).exists():
                return directory / name
        sys.exit(f"amalgamate.py: cannot find the included file {name}")

    def read(self, path: Path) -> tuple[str, set[str]]:
        """The text with guarded headers taken out and other includes pasted in, and the headers' names."""
        included_names: set[str] = set()

        def expand(include: re.Match[str]) -> str:
            name = include[1]
            if name not in self.headers:
                text, names = self.read(self.find(name))
                if not GUARD.search(text):
                    included_names.update(names)
                    return text
                self.headers[name] = text
                self.visible_names[name] = names | declared_names(text) | set(TAG.findall(text))
            included_names.update(self.visible_names[name])
            return ""

        return INCLUDE.sub(expand, path.read_text()), included_names


def amalgamate(include_dirs: list[Path], sources: list[Path]) -> str:
    tree = Tree(include_dirs)
    bodies, shared_names = {}, {}
    for source in sources:
        text, included_names = tree.read(source)
        names = declared_names(text)
        prefix = "_".join(source.with_suffix("").parts[-2:])
        text = rename(text, {name: f"{prefix}__{name}" for name in names - included_names})
        bodies[str(source)] = text + "".join(f"#undef {name}\n" for name in sorted(set(DEFINE.findall(text))))
        for name in names & included_names:
            if name.islower() and "auraknn" not in name:
                shared_names[name] = f"auraknn_{name}"
    files = {**tree.headers, **bodies}
    return PROLOGUE.read_text() + "".join(
        f"\n/* ---- {name} ---- */\n{rename(text, shared_names)}" for name, text in files.items()
    )


if __name__ == "__main__":
    sys.stdout.write(amalgamate(list(map(Path, sys.argv[1].split(":"))), list(map(Path, sys.argv[2:]))))
