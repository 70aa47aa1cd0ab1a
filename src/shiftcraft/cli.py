"""The `shiftcraft` command. Each command imports what it needs, so that --help is instant."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from shiftcraft.errors import ShiftcraftError, listing, plain_errors, suggestion

app = typer.Typer(
    help="Train image classifiers for unseen domains, and choose among them without target data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

LABELLED = "Class folders, a list of paths and labels, or a zip or tar of either."
Folder = Annotated[Path, Argument(help="Where snakemake ran, or the --out of fit.")]
Cores = Annotated[int | None, Option(min=1, help="Default: all.")]
Device = Annotated[str, Option(help="auto, cpu or cuda.")]
SkipUnreadable = Annotated[bool, Option("--skip-unreadable", help="Go on past broken images.")]


@app.command()
def fit(
    images: Annotated[list[Path], Argument(help=f"One or more source domains. {LABELLED}")],
    out: Annotated[Path, Option(help="A new folder, or an earlier run's to go on with.")],
    target: Annotated[list[Path] | None, Option(help="Other domains; only reported on.")] = None,
    budget: Annotated[str | None, Option(help="smoke, quick (default), standard or paper.")] = None,
    backbone: Annotated[
        list[str] | None, Option(help="resnet18, resnet50, vit_s, or timm's.")
    ] = None,
    weights: Annotated[Path | None, Option(help="A local file of the backbone's weights.")] = None,
    skip_group: Annotated[list[str] | None, Option(help="Shifts that change the label.")] = None,
    folds: Annotated[int | None, Option(help="Folds of shift groups. Default: 2.")] = None,
    leave_one_out: Annotated[
        bool, Option("--leave-one-out", help="Also test on each source, trained on the others.")
    ] = False,
    skip_unreadable: SkipUnreadable = False,
    cores: Cores = None,
    config: Annotated[list[str] | None, Option(help="Any setting, as in epochs=10.")] = None,
) -> None:
    """Train on labelled images, and select the model that best bears unseen shifts."""
    from shiftcraft.study.configuration import parse_overrides
    from shiftcraft.sweep.fit import fit

    if weights and len(backbone or []) != 1:
        raise ShiftcraftError("--weights needs the one --backbone that they belong to")
    flags: dict[str, Any] = {"budget": budget, "backbones": backbone, "folds": folds}
    flags |= {"skip_groups": skip_group, "skip_unreadable": skip_unreadable or None}
    flags |= {"weights": {backbone[0]: str(weights)} if backbone and weights else None}
    settings = parse_overrides(config or []) | {k: v for k, v in flags.items() if v is not None}
    fit(images, target or [], out, settings, cores, leave_one_out)
    print(f"\nThe model is in {out / 'model'}. Read {out / 'report.html'} next.")


@app.command()
def predict(
    model: Annotated[Path, Argument(help="A model folder.")],
    images: Annotated[list[Path], Argument(help="Image files, or folders of them.")],
    out: Annotated[Path | None, Option(help="A CSV file. Default: print it.")] = None,
    device: Device = "auto",
    skip_unreadable: SkipUnreadable = False,
) -> None:
    """Give each image a label and a confidence."""
    _check_csv_name(out)
    from shiftcraft.reports.spreadsheet import write_csv
    from shiftcraft.use.classifier import load
    from shiftcraft.use.predictions import image_files, predictions

    files = image_files(images)
    table, problems = predictions(load(model, device), files)
    write_csv(table, out)
    if problems:
        print(listing("These images have no label in the table:", problems), file=sys.stderr)
    if problems and not skip_unreadable:
        raise ShiftcraftError("replace or remove them, or pass --skip-unreadable")


@app.command()
def audit(
    images: Annotated[Path, Argument(help=f"Images that no model trained on. {LABELLED}")],
    models: Annotated[list[str], Argument(help="timm checkpoints, as in resnet18=best.pth.")],
    trained_with: Annotated[list[str] | None, Option(help="Shift groups to leave out.")] = None,
    classes: Annotated[list[str] | None, Option(help="The outputs, in order.")] = None,
    size: Annotated[int | None, Option(min=1, max=1024, help="Default: the model's own.")] = None,
    out: Annotated[Path | None, Option(help="Also write a CSV file.")] = None,
    device: Device = "auto",
    skip_unreadable: SkipUnreadable = False,
    cores: Cores = None,
) -> None:
    """Rank models that were trained elsewhere by their accuracy under shifts."""
    _check_csv_name(out)
    from shiftcraft.reports.spreadsheet import write_csv
    from shiftcraft.use.checkpoints import audit_checkpoints

    table = audit_checkpoints(
        models,
        images,
        device,
        trained_with=trained_with,
        classes=classes,
        size=size,
        skip_unreadable=skip_unreadable,
        cores=cores,
    ).round(2)
    print(table.set_index("model").T.to_string())
    if out:
        write_csv(table, out)


@app.command()
def status(folder: Folder = Path()) -> None:
    """Show what is done, running, diverged, failed and pending."""
    from shiftcraft.sweep.folder import workdir
    from shiftcraft.sweep.status import status

    _print(status(workdir(folder)))


@app.command()
def clean(
    folder: Folder = Path(),
    remove: Annotated[bool, Option("--remove", help="Delete what is listed.")] = False,
) -> None:
    """List the artifacts that no current result needs."""
    from shiftcraft.sweep.clean import clean
    from shiftcraft.sweep.folder import workdir

    _print(clean(workdir(folder), remove))


@app.command()
def share(
    kinds: Annotated[
        list[str] | None, Argument(help="data, weights, logits. Default: all.")
    ] = None,
) -> None:
    """Hand new artifacts to DVC, ready for `dvc push`."""
    from shiftcraft.sweep.share import KINDS, share

    for kind in set(kinds or []) - set(KINDS):
        raise ShiftcraftError(f"there is no kind {kind!r}; {suggestion(kind, KINDS)}")
    _print(share(Path(), kinds or list(KINDS)))


def main() -> None:
    with plain_errors():
        app(with_repeated_flags(sys.argv[1:]), prog_name="shiftcraft")


def with_repeated_flags(words: list[str]) -> list[str]:
    """Click takes one value a flag; people, and shell patterns, give `--target a b`."""
    many = ("--target", "--backbone", "--skip-group", "--config", "--trained-with", "--classes")
    expanded: list[str] = []
    for word in words:
        if len(expanded) > 1 and expanded[-2] in many and not word.startswith("-"):
            expanded.append(expanded[-2])
        expanded.append(word)
    return expanded


def _check_csv_name(out: Path | None) -> None:
    if out and (out.suffix.lower() != ".csv" or out.is_dir()):
        raise ShiftcraftError(f"--out {out} must name a .csv file")


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        print(line)
