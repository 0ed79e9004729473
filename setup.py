"""Has make build the SQLite extension into the Python package."""

import os
import re
import subprocess
import sys
from glob import glob
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")
SOURCES = ["Makefile", *glob("ext/**/*.[ch]", recursive=True), *glob("sql/*.sql")]


class BuildWithMake(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + SUFFIX

    def build_extension(self, ext: Extension) -> None:
        library = Path(self.build_temp, "auraknn" + SUFFIX)
        subprocess.run(["make", f"BUILD={self.build_temp}", f"LIBRARY={library}"], check=True)
        target = os.path.join(self.build_lib, self.get_ext_filename(ext.name))
        self.mkpath(os.path.dirname(target))
        self.copy_file(str(library), target)


setup(
    version=re.findall(r'AURAKNN_VERSION "(.+)"', Path("ext/auraknn.h").read_text())[0],
    ext_modules=[Extension("auraknn.auraknn", sorted(SOURCES))],
    cmdclass={"build_ext": BuildWithMake},
    # The library calls nothing in Python, so one wheel serves every version.
    options={"bdist_wheel": {"py_limited_api": "cp39"}},
)
