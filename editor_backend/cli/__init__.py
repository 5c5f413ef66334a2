"""The `editor-backend` command."""

import importlib
import io
import sys

import click

from editor_backend import __version__

# Each is imported only when it is asked for, so no command pays for another's dependencies.
_COMMANDS = {
    "init": "init:init",
    "serve": "serve:serve",
    "mcp": "mcp:mcp",
    "setup": "setup:setup",
    "status": "status:status",
    "diff": "diff:diff",
    "report": "report.command:report",
    "picture": "picture:picture",
    "log": "undo:log",
    "undo": "undo:undo",
    "redo": "undo:redo",
    "history": "history:history",
    "show": "history:show",
    "revert": "history:revert",
    "proposals": "proposals:proposals",
    "accept": "proposals:accept",
    "reject": "proposals:reject",
    "comments": "comments:comments",
    "comment": "comments:comment",
    "checkpoint": "checkpoint:checkpoint",
    "save": "save:save",
    "resolve": "resolve:resolve",
    "stop": "status:stop",
    "validate": "validate:validate",
    "check": "validate:check",
    "upgrade": "upgrade:upgrade",
    "apply": "apply:apply",
    "import": "importing:import_files",
    "export": "exporting:export",
    "bake": "bake:bake",
    "check-renderer": "check_renderer:check_renderer",
    "merge-driver": "git:merge_driver",
}


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, _, attribute = _COMMANDS[cmd_name].partition(":")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{module}"), attribute)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from editor_backend.errors import brief, did_you_mean

            ctx.fail(f"No such command {brief(args[0])}.{did_you_mean(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)


@click.group(cls=_LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="editor-backend")
def main() -> None:
    """Edit one 3D scene together: agents, scripts and people.

    \b
    To begin:
      editor-backend init my-project
      editor-backend setup mcp my-project
      editor-backend serve my-project --open

    Exit codes: 0 done, 1 refused or faults found, 2 wrong usage, 3 no daemon.
    """
    # A name that the terminal's encoding lacks must not end the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
