from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action

from labsys.exports.specimens import readings_sheet
from specimens.models.creep import CreepTest
from specimens.web import sheets
from specimens.web.api import ScopedViewSet
from specimens.web.filters import FilterSet, TextFilter


class CurveFilter(FilterSet):
    specimen = TextFilter("specimen__code")


class ReadingExportViewSet(ScopedViewSet):
    queryset = CreepTest.objects.all()
    filterset_class = CurveFilter

    def perform_content_negotiation(self, request: Any, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # Else `Accept: text/csv` is refused.

    @extend_schema(filters=True, responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=False)
    def csv(self, request: Any) -> HttpResponseBase:
        """Every live reading of the chosen specimens in one stream, however many there are."""
        sheet = readings_sheet("readings", self.filter_queryset(self.get_queryset()))
        return sheets.send(sheets.mark_provisional(request, sheet), "csv")
