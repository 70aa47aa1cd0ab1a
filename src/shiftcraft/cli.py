"""The `shiftcraft` command. Each command imports what it needs, so that --help is instant."""

import typer

from shiftcraft.errors import plain_errors

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def main() -> None:
    with plain_errors():
        app()
