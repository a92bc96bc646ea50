"""Each subject is a module that registers itself, so that adding one edits no list."""

import pkgutil
from importlib import import_module
from types import ModuleType


def import_modules_of(package: str) -> list[ModuleType]:
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return [import_module(f"{package}.{module.name}") for module in modules]
