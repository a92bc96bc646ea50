from django.contrib import admin

from specimens.models.mixes import MixComponent, MixDesign
from specimens.web.admin import RecordAdmin, RecordInline, ScopedFilter
from specimens.web.pages import Menu


class ComponentInline(RecordInline):
    model = MixComponent
    extra = 3


@admin.register(MixDesign)
class MixAdmin(RecordAdmin):
    menu = Menu("Mixes", 10, "Mix designs")
    when_empty = "Add the ingredients under Materials, then combine them in a mix design."
    list_display = ["name", "revision"]
    list_filter = [("project", ScopedFilter)]
    search_fields = ["name"]
    inlines = [ComponentInline]
