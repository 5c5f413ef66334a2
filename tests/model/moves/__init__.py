"""What can happen in the random walk. Every module of this folder is loaded.

A call that edits one scene needs only an example, which returns its name and parameters:

    @example
    def duplicate(walk, path):
        return "duplicate-entity", {"guid": walk.entity(path)}

The walk then makes it at random moments, by random authors, and holds it to every law of saving
and undo. For anything else write a `@move`, which calls `walk.edit` or `walk.call` itself.
"""

import importlib
import pkgutil
from functools import wraps

_WEIGHTS = {}


def move(weight):
    """The weight says how often it is taken. An ordinary edit has about 1."""

    def register(function):
        _WEIGHTS[function] = weight
        return function

    return register


def example(make_call):
    @wraps(make_call)
    def take(walk):
        path, where = walk.scene()
        if walk.has_room(path):
            name, params = make_call(walk, path)
            walk.edit(name, path, ("entity_not_found", "invalid_op"), **params, **where)

    return move(0.7)(take)


def all_moves():
    """Each with its weight, in an order that doesn't depend on what was imported first."""
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return dict(sorted(_WEIGHTS.items(), key=lambda item: (item[0].__module__, item[0].__name__)))
