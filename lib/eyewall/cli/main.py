"""The `eyewall` command, and the same through spark-submit."""

import gc
import signal
import sys

from eyewall import __version__
from eyewall.cli.commands import COMMANDS
from eyewall.cli.options import parse_settings
from eyewall.cli.terminal import TerminalProgress, complain, show
from eyewall.errors import InputError
from eyewall.settings.base import SUBMITTED_MASTER, unknown


def main(arguments: list[str] | None = None, master: str | None = None) -> int:
    """Run a command and return its exit code: 2 for bad input, 1 for a fault of the machine, 130 for Ctrl-C."""
    owns_process = arguments is None
    if owns_process:
        gc.disable()  # imports make a million lasting objects, which it would walk again and again, and at exit
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as on Ctrl-C
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name in ("-h", "--help", "--version"):
        print(f"eyewall {__version__}" if name == "--version" else _usage())
        return 0
    commands = {command.name: command for command in COMMANDS}
    try:
        if name not in commands:
            raise InputError(unknown("command", name, commands))
        settings = parse_settings(commands[name], rest)
        if master:
            if settings.master:
                raise InputError("give --master to spark-submit, before the job's name")
            settings = settings.model_copy(update={"master": master})
        workflow = commands[name].workflow()
        if owns_process:
            gc.freeze()
            gc.enable()
        show(workflow(settings, TerminalProgress()))
    except InputError as error:
        complain(str(error))
        return 2
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2 if isinstance(error, PermissionError | NotADirectoryError | FileNotFoundError) else 1
    except MemoryError:
        complain("out of memory; earlier results are untouched")
        return 1
    except KeyboardInterrupt:
        complain("interrupted; earlier results are untouched")
        return 130
    return 0


def submit(name: str) -> None:
    """The body of a job: run a command on the master that spark-submit chose."""
    sys.argv.insert(1, name)
    sys.exit(main(master=SUBMITTED_MASTER))


def _usage() -> str:
    commands = "".join(f"  {command.name:<10}{command.help}\n" for command in COMMANDS)
    return f"usage: eyewall COMMAND [options]\n\ncommands:\n{commands}\n`eyewall COMMAND --help` lists its options."
