"""`smhd app`."""

from importlib.util import find_spec
from typing import Annotated

import typer

from smhd_core.cli.files import by_name
from smhd_core.cli.running import Jobs
from smhd_core.cli.terminal import say
from smhd_core.errors import InputError, missing_extra

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]
Host = Annotated[
    str,
    typer.Option(metavar="ADDRESS", help="Where to listen. The default keeps to this computer."),
]
AllowedHosts = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A name that visitors reach the app by. Repeatable."),
]
MaxUpload = Annotated[
    int, typer.Option(min=1, metavar="MIB", help="The most that one visit's files may hold.")
]
MaxVisits = Annotated[int, typer.Option(min=1, metavar="N", help="The most visits at one time.")]
Keep = Annotated[
    float, typer.Option(min=0, metavar="MINUTES", help="How long a visit outlasts its page.")
]
MaxMemory = Annotated[
    float, typer.Option(min=0, metavar="GIB", help="The most memory that one visit may use.")
]
MaxTime = Annotated[
    float, typer.Option(min=0, metavar="MINUTES", help="The longest that one computation may run.")
]
SourceSettings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="SOURCE.NAME=VALUE",
        help="Fixes a setting of a public source, as in cmd.mirror=DIR. Repeatable.",
    ),
]


def app(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    allow_host: AllowedHosts = None,
    max_upload: MaxUpload = 1024,
    max_visits: MaxVisits = 10,
    max_memory: MaxMemory = 16,
    max_time: MaxTime = 240,
    keep: Keep = 30,
    settings: SourceSettings = None,
    jobs: Jobs = None,
) -> None:
    """Start the web app."""
    if not find_spec("shiny"):
        raise missing_extra("The app", "app")
    from smhd_core.app.guard import LOOPBACK
    from smhd_core.app.server import listen, serve
    from smhd_core.app.sources import Operator, fixed_settings

    if host not in LOOPBACK and not allow_host:
        raise InputError(
            f"--host {host} opens the app to other computers, and it has no login. Put it behind "
            "a proxy that has one, and give the name that visitors use as --allow-host."
        )
    fixed = fixed_settings(by_name(settings))
    hosts = tuple(allow_host or ())
    operator = Operator(
        fixed, max_upload * 2**20, max_visits, jobs, hosts, keep, max_memory, max_time
    )
    with listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        say(f"The app is at http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops it)")
        serve(listener, operator)
