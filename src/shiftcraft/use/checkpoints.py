"""Models named on the command line."""

from pathlib import Path
from typing import Any

import pandas as pd
import timm
from torch import nn

from shiftcraft.errors import ShiftcraftError, brief
from shiftcraft.models.networks import timm_model
from shiftcraft.models.weight_files import check_format
from shiftcraft.training.devices import Device
from shiftcraft.use.audit import audit, held_out_images
from shiftcraft.use.classifier import load


def audit_checkpoints(named: list[str], images: Path, device: str, **options: Any) -> pd.DataFrame:
    """`options` are those of `audit`."""
    where = Device.choose(device).where
    with held_out_images(images) as found:
        count = len(options["classes"] or {entry.label for entry in found.entries})
        models = {name: _open(name, count, options["size"]).to(where) for name in named}
        return audit(models, found, **options)


def _open(named: str, classes: int, size: int | None) -> nn.Module:
    """`ARCHITECTURE=FILE` of timm's, or a folder that timm or Shiftcraft wrote."""
    if (Path(named) / "model.json").exists():
        return load(named)
    architecture, _, file = named.partition("=")
    if not Path(named).is_dir() and not Path(file).is_file():
        raise ShiftcraftError(f"{named!r} names no file; write it as in resnet18=best.safetensors")
    if Path(file).is_file():
        check_format(Path(file))
    try:
        if Path(named).is_dir():
            return timm.create_model(f"local-dir:{named}", pretrained=True)
        return timm_model(architecture, size, classes, checkpoint_path=file)
    except Exception as error:
        cause = brief(error)
        raise ShiftcraftError(
            f"{named} cannot be loaded with {classes} classes ({cause}); "
            "check the architecture's name, --classes and --size"
        ) from error
