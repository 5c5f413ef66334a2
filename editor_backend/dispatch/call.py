"""How a call is declared: with decorators on its handler.

    @action("delete-entities", Deleted, destructive("It removes entities."))
    @edits()
    async def delete_entities(route: Route, params: DeleteEntities) -> HandlerResult:
        '''Remove entities and their subtrees.'''

The upper decorator says what callers see, and the lower one how the handler is run. The handler's
second argument declares the parameters, and its docstring is the description that users read.
URLs, validation, OpenAPI, MCP tools, the page's types and the reference all follow from this.
"""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

from editor_backend.contract.base import Json, Params
from editor_backend.contract.results import Success
from editor_backend.store.paths import SCENE_KINDS, ProjectPath
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.dispatch.command import Command, HandlerResult
    from editor_backend.dispatch.planned_writes import PlannedWrites

ACTION_URL = "/api/editor-action"

# scene and asset: an edit, which is one undo entry and follows the persistence mode.
# reset: ends the scene's history. file: always writes. session: changes no document by itself.
Scope = Literal["scene", "asset", "reset", "history", "session", "file", "read"]


class Effect(NamedTuple):
    """Whether a call reads, adds or destroys. An agent's client asks the person by this."""

    kind: Literal["read", "additive", "destructive"]
    reason: str


def additive(reason: str) -> Effect:
    return Effect("additive", reason)


def destructive(reason: str) -> Effect:
    return Effect("destructive", reason)


READS = Effect("read", "It changes nothing.")
ADDS = additive("It only adds, and undo takes it back.")
REMOVES_NOTHING = additive("It removes nothing, and undo takes it back.")
CHANGES_NO_DOCUMENT = additive("It changes no document.")


# How a handler is run


@dataclass(frozen=True)
class Direct:
    """A handler that takes no lock, and returns the reply's fields. Reads run this way."""

    run: Callable[[Workspace, Any], Awaitable[Json]]


@dataclass(frozen=True)
class OnFiles:
    """A handler that changes files under the edit lock, whether or not they are open."""

    run: Callable[["Command", Any], Awaitable["HandlerResult"]]
    # Whether, given a proposal, it puts the file in that instead.
    in_proposal: bool = False


@dataclass(frozen=True)
class OnSession:
    """A handler that changes what the recovery log keeps, but no document and no file."""

    run: Callable[["Command", Any], Awaitable["HandlerResult"]]


@dataclass(frozen=True)
class PlansWrites:
    """A handler that works out new files with no lock held, and may be cancelled meanwhile.

    The dispatcher then writes those files, all or none.
    """

    run: Callable[["Command", Any], Awaitable["PlannedWrites"]]


@dataclass(frozen=True)
class OnDocument:
    """A handler that gets a route to one document, under the edit lock.

    It always has the live route. The fields say which others it has.
    """

    run: Callable[[Any, Any], Awaitable["HandlerResult"]]
    # Whether it has the file route, for a document that isn't open.
    on_file: bool = False
    in_proposal: bool = False
    # Takes the file route's place, for a call that must work on a file that can't be read.
    on_any_file: Callable[["Command", Any, ProjectPath], Awaitable["HandlerResult"]] | None = None
    kinds: tuple[str, ...] = SCENE_KINDS
    # Gives the path that the call means when it names none. None is the active document.
    default_path: Callable[["Command"], Awaitable[str | None]] | None = None
    # Whether it may run between another call's edit and its save, and so share that save.
    shares_saves: bool = False
    # Whether it works on a document that isn't open, without opening it.
    reaches_closed: bool = False
    # Whether it changes no document, and so needn't wait for a busy renderer.
    beside_renderer: bool = False


Handler = Direct | OnFiles | OnSession | PlansWrites | OnDocument
RouteHandler = Callable[[Any, Any], Awaitable["HandlerResult"]]


def on_document(**options: Any) -> Callable[[RouteHandler], OnDocument]:
    """Declares an `OnDocument` handler. The options are that class's fields."""
    return lambda run: OnDocument(run, **options)


def on_files_or_in_proposal(run: RouteHandler) -> OnFiles:
    """Declares a handler that writes a file, or given a proposal puts the file in that."""
    return OnFiles(run, in_proposal=True)


def edits(**options: Any) -> Callable[[RouteHandler], OnDocument]:
    """Declares an edit that works on every route: live, in a proposal and on a file."""
    return on_document(on_file=True, in_proposal=True, **options)


# What callers see


@dataclass(frozen=True)
class Call:
    """One call of the API: its name, URL, parameters, reply and handler."""

    name: str
    params: type[Params]
    result: type[Success]
    description: str
    effect: Effect
    handler: Handler
    url: str
    method: Literal["GET", "POST"]
    scope: Scope
    # Its MCP tool, what an agent is told of that beyond the description, and whether it is one of
    # the few tools of `--tools core`.
    tool: str | None
    advice: str = ""
    core: bool = False
    # Whether it works with no live world.
    headless: bool = True
    # Whether its own parameters say what it works on, so that it never means the active document.
    names_its_subject: bool = False
    # Whether the body is a file's bytes, and so the parameters are in the query.
    takes_file: bool = False
    # Whether it stops when its caller hangs up. Any other change runs to its end.
    cancellable: bool = False

    @property
    def is_action(self) -> bool:
        return self.url == ACTION_URL

    @property
    def works_in_proposal(self) -> bool:
        """Whether it is a change that can be given `proposal`."""
        return isinstance(self.handler, OnDocument | OnFiles) and self.handler.in_proposal

    @property
    def uses_query(self) -> bool:
        return self.method == "GET" or self.takes_file


class _Options(TypedDict, total=False):
    """The fields of `Call` that a declaration may set."""

    url: str
    scope: Scope
    tool: str | None
    advice: str
    core: bool
    headless: bool
    names_its_subject: bool
    takes_file: bool
    cancellable: bool


_Declare = Callable[[Handler | Callable[[Workspace, Any], Awaitable[Json]]], Call]


def action(
    name: str, result: type[Success], effect: Effect, **options: Unpack[_Options]
) -> _Declare:
    """Declares a call that is posted to the one URL of actions. Its MCP tool has its name."""
    defaults: _Options = {"url": ACTION_URL, "tool": name.replace("-", "_"), "headless": False}
    return _declare("POST", name, result, effect, defaults | options)


def edit_action(
    name: str, result: type[Success], effect: Effect, **options: Unpack[_Options]
) -> Callable[[RouteHandler], Call]:
    """Short for `action` over `edits`, for an edit that needs no live world."""
    defaults: _Options = {"headless": True}
    return lambda run: action(name, result, effect, **(defaults | options))(edits()(run))


def post(name: str, result: type[Success], effect: Effect, **options: Unpack[_Options]) -> _Declare:
    """Declares a call that is posted to a URL of its own."""
    return _declare("POST", name, result, effect, options)


def get(name: str, result: type[Success], **options: Unpack[_Options]) -> _Declare:
    """Declares a read, which has its parameters in the query."""
    return _declare("GET", name, result, READS, options)


def _declare(
    method: Literal["GET", "POST"],
    name: str,
    result: type[Success],
    effect: Effect,
    options: _Options,
) -> _Declare:
    def declare(given: Handler | Callable[[Workspace, Any], Awaitable[Json]]) -> Call:
        handler = Direct(given) if callable(given) else given
        _, params = inspect.signature(handler.run).parameters.values()
        description = " ".join((handler.run.__doc__ or "").split())
        defaults: _Options = {
            "url": f"/api/{name}",
            "scope": _usual_scope(handler),
            "tool": None,
            "cancellable": isinstance(handler, PlansWrites),
        }
        described = name, params.annotation, result, description, effect
        return Call(*described, handler, method=method, **(defaults | options))

    return declare


def _usual_scope(handler: Handler) -> Scope:
    if isinstance(handler, OnDocument):
        return "scene" if handler.in_proposal else "session"
    if isinstance(handler, OnSession):
        return "session"
    return "read" if isinstance(handler, Direct) else "file"
