"""The list of commands."""

import typer

from smhd_core.cli.analyze import analyze
from smhd_core.cli.app import app
from smhd_core.cli.cache import cache
from smhd_core.cli.files import init, inspect
from smhd_core.cli.lend import lend
from smhd_core.cli.power import power
from smhd_core.cli.report import demo, report
from smhd_core.cli.verify import verify

commands = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


@commands.callback()
def smhd() -> None:
    """How much of a health gap between two groups would close if their microbiomes were alike?"""


for command in (demo, inspect, init, report, analyze, power, lend, verify, app, cache):
    commands.command()(command)
