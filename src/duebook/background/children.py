"""Starting another duebook process, which outlives this one and its terminal."""

import os
import subprocess
import sys
from typing import IO

from duebook.settings import Settings


def start_detached(
    settings: Settings,
    module: str,
    *arguments: str,
    errors: IO[bytes] | None = None,
    stdin: int = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env={**os.environ, "DUEBOOK_DB": settings.database, "DUEBOOK_HOME": str(settings.home)},
        cwd=settings.home,
        stdin=stdin,
        stdout=subprocess.DEVNULL,
        stderr=errors or subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def start_job(settings: Settings, key: str) -> subprocess.Popen[bytes]:
    return start_detached(settings, "duebook.background", key)
