#!/usr/bin/env bash
# Snakemake extends a script's path with the host's, so a package that this environment lacks would
# silently come from there. This keeps the folders of every other Python off the path.
set -euo pipefail

packages=$("$CONDA_PREFIX/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cat >"$packages/sitecustomize.py" <<'PYTHON'
import re
import sys

OF_A_PYTHON = re.compile(r"/(site-packages|dist-packages|python3\.\d+t?(/lib-dynload)?)/?$")


def is_allowed(folder):
    return str(folder).startswith(f"{sys.prefix}/") or not OF_A_PYTHON.search(str(folder))


class SealedPath(list):
    def extend(self, folders):
        super().extend(filter(is_allowed, folders))


sys.path = SealedPath(filter(is_allowed, sys.path))
PYTHON
