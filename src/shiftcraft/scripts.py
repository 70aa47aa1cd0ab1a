"""Running the text of a user's file, as it was when the study was planned."""

import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def defined(name: str, file: str, text: str) -> Any:
    # As for any script, the files beside it can be imported.
    sys.path.append(str(Path(file).absolute().parent))
    # Registered, since dataclasses look their module up.
    sys.modules[f"shiftcraft_script_{name}"] = module = ModuleType(f"shiftcraft_script_{name}")
    module.__file__ = file
    exec(compile(text, file, "exec"), vars(module))
    return getattr(module, name)
