"""Time and peak memory of adding a Stack Exchange dump, at the sample's size and repeated up to a hundred times."""

import os
import re
import shutil
import subprocess
import sys
import time

from common import DATA, arguments

IDS = re.compile(r' (?:Parent|AcceptedAnswer)?Id="')


def peak(*command):
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "mathcite", *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return f"{time.perf_counter() - started:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main():
    folder = arguments(__doc__).work / "dump" / "ai.stackexchange.com"
    rows = re.findall(r"<row .*", (DATA / "formats" / "stackexchange" / folder.name / "Posts.xml").read_text())
    for times in (1, 10, 100):
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.mkdir(parents=True)
        with (folder / "Posts.xml").open("w") as file:
            file.write("<posts>\n")
            for copy in range(1, times + 1):
                file.writelines(IDS.sub(rf"\g<0>{copy}0000", row) + "\n" for row in rows)
            file.write("</posts>")
        size = (folder / "Posts.xml").stat().st_size / 2**20
        added = peak("add", folder, "--no-vectors", "--library", folder.parent / "library")
        print(f"{len(rows) * times:,} posts, {size:.0f} MiB: show {peak('show', folder)}; add {added}", flush=True)


if __name__ == "__main__":
    main()
