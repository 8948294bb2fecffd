"""Put the page's pinned npm packages into the wheel. An editable install gets them in place."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

WANTED = {
    "mathlive": ("mathlive.min.mjs", "fonts/*.woff2", "LICENSE.txt"),
    "@fontsource/stix-two-math": ("files/*.woff2", "LICENSE"),
}


class Vendor(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        vendor, lock = root / "mathcite/ui/page/static/vendor", (root / "package-lock.json").read_bytes()
        stamp = vendor / "package-lock.json"
        if stamp.exists() and stamp.read_bytes() == lock:
            return
        if not (npm := shutil.which("npm")):
            raise RuntimeError("mathcite needs Node.js 26 to install: npm fetches the page's formula editor and font")
        shutil.rmtree(vendor, ignore_errors=True)
        with TemporaryDirectory() as scratch:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(root / name, scratch)
            subprocess.run([npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=scratch, check=True)
            for package, patterns in WANTED.items():
                folder = Path(scratch, "node_modules", package)
                for file in (file for pattern in patterns for file in folder.glob(pattern)):
                    target = vendor / folder.name / file.relative_to(folder)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(file, target)
        stamp.write_bytes(lock)
