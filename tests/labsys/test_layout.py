"""The rules of the layout that import-linter cannot state."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCES = [path for app in ("labsys", "predictions", "specimens") for path in (ROOT / app).rglob("*.py")]


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, kind)]


def test_routes_stand_in_urls_py():
    makers = {"path", "re_path", "page", "router.register"}
    with_routes = {
        path.relative_to(ROOT).as_posix()
        for path in SOURCES
        if any(ast.unparse(call.func) in makers for call in nodes(path, ast.Call))
    }
    defines_page = "specimens/web/pages.py"
    assert with_routes == {"labsys/urls.py", "predictions/urls.py", "specimens/urls.py", defines_page}


def test_only_the_packages_that_django_loads_import_their_own_modules():
    def imports_own_modules(path):
        package = ".".join(path.parent.relative_to(ROOT).parts)
        return any(one.level or one.module.startswith(package) for one in nodes(path, ast.ImportFrom))

    found = {path.parent.name for path in SOURCES if path.name == "__init__.py" and imports_own_modules(path)}
    assert found == {"models", "admin"}
