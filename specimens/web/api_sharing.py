"""The permission class and renderer that apply `sharing` to the API.

Both are DRF's defaults in the settings, so a new resource is closed to clients until it is listed.
"""

from typing import Any

from rest_framework import exceptions, permissions, renderers

from specimens import sharing
from specimens.web.filters import PAGING


class IsSharedWithUser(permissions.IsAuthenticated):
    def has_permission(self, request: Any, view: Any) -> bool:
        if not super().has_permission(request, view):
            return False
        name = _name_of(request)
        sharing.require_shared(request, name)
        resource = None if request.user.is_technician else sharing.PROGRESS_RESOURCES.get(name)
        if resource and (others := set(request.query_params) - PAGING - set(resource.filters.split())):
            refused, allowed = (", ".join(sorted(names)) for names in (others, resource.filters.split()))
            raise exceptions.PermissionDenied(f"Clients cannot filter by {refused}. Use {allowed}.")
        return True


class JSONRenderer(renderers.JSONRenderer):
    """Gives a client only the listed fields of each record, and marks those that are provisional."""

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        context = renderer_context or {}
        request: Any = context.get("request")
        response = context.get("response")
        if data and response and response.status_code < 300 and not request.user.is_technician:
            data = _for_client(request, data)
        return super().render(data, accepted_media_type, renderer_context)


def _name_of(request: Any) -> str:
    """Return the resource's name for a list or detail route, and the route's own name for any other."""
    return request.resolver_match.url_name.removesuffix("-list").removesuffix("-detail")


def _for_client(request: Any, data: Any) -> Any:
    resource = (sharing.PROGRESS_RESOURCES | sharing.PROVISIONAL_RESOURCES).get(_name_of(request))
    mark = {"provisional": True} if sharing.is_provisional(request) else {}

    def shown(record: dict[str, Any]) -> dict[str, Any]:
        listed = resource.fields.split() if resource else record
        return {name: value for name, value in record.items() if name in listed} | mark

    if isinstance(data, list):
        return [*map(shown, data)]
    if data.keys() >= {"count", "next", "results"}:
        return data | {"results": [*map(shown, data["results"])]}
    return shown(data)
