"""Every feature on a small and a large input, beside the plain way in the same run.

IMAGES is a folder of class folders with at least 1,000 real images. The first four parts need
neither Snakemake, imgaug nor pydantic.
"""

import argparse
import contextlib
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import HEADING

MODULES = {
    **dict.fromkeys(("btes", "host", "training", "prediction"), "speed"),
    "methods": "methods",
    **dict.fromkeys(("startup", "planning", "ingestion", "rendering", "results"), "interfaces"),
}


def main():
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("images", type=Path, metavar="IMAGES")
    parser.add_argument("--only", nargs="+", choices=MODULES, default=MODULES)
    options = parser.parse_args()
    images = options.images.absolute()
    print(HEADING)
    for name in options.only:
        part = getattr(import_module(f"benchmarks.{MODULES[name]}"), name)
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            part(images)


if __name__ == "__main__":
    main()
