from typing import Any

from django.contrib import admin
from django.db.models import Exists, Func, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from specimens.access import visible, visible_or_404
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.specimens import SpecimenSet
from specimens.templatetags.lab import badge
from specimens.web.admin import OptionsFilter, RecordAdmin, ScopedFilter, link_column


class RevisionFilter(OptionsFilter):
    title, parameter_name = "revision", "revisions"
    options = {"newest": "Newest only"}

    def queryset(self, request: Any, queryset: Any) -> QuerySet[MixDesign]:
        return queryset.newest() if self.value() else queryset


@admin.register(MixDesign)
class MixAdmin(RecordAdmin):
    """Only the list, the history and deleting: a mix is written on pages of its own."""

    when_empty = "Add the ingredients under Materials, then combine them in a mix design."
    change_list_template = "specimens/mix_list.html"
    list_display = ["link", "shares", "set_count"]
    list_display_links = None
    list_filter = [("project", ScopedFilter), RevisionFilter]
    search_fields = ["name", "recipe"]
    ordering = ["name_key", "revision"]

    def get_queryset(self, request: Any) -> QuerySet[MixDesign]:
        own = SpecimenSet.objects.filter(mix=OuterRef("pk")).order_by()
        seen = own.filter(Exists(visible(request.user, SpecimenSet).filter(pk=OuterRef("pk"))))
        return (MixDesign.objects.with_recipes() & super().get_queryset(request)).annotate(
            set_count=Subquery(seen.values(count=Func("pk", function="COUNT"))),
            simulated=Exists(seen.filter(simulated=True)),
        )

    link = link_column("mix", "name", "key")

    @admin.display(description="shares of the whole")
    def shares(self, mix: MixDesign) -> str:
        return ", ".join(f"{one.material} {one.share_pct:.3g}\N{NO-BREAK SPACE}%" for one in mix.used)

    @admin.display(ordering="set_count", description="sets")
    def set_count(self, mix: Any) -> str:
        mark = badge("warn", "Simulated") if mix.simulated else ""
        return format_html('<span class="nowrap">{} {}</span>', mix.set_count, mark)

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:new_mix")

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect(visible_or_404(request.user, MixDesign, object_id if object_id.isdecimal() else None))


@admin.register(Material)
class MaterialAdmin(RecordAdmin):
    when_empty = "Add the products that you test, and the ingredients of your mixes."
    list_display = ["name", "kind", "family", "density_kg_m3", "particle_size"]
    list_filter = ["kind", ("project", ScopedFilter)]
    search_fields = ["name", "family"]
    creep_fields = ["surface", "elastic_modulus_mpa", "modulus_strain", "limit_pct"]
