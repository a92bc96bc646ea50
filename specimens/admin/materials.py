from django.contrib import admin

from specimens.models.materials import Material
from specimens.web.admin import RecordAdmin, ScopedFilter


@admin.register(Material)
class MaterialAdmin(RecordAdmin):
    when_empty = "Add the products that you test, and the ingredients of your mixes."
    list_display = ["name", "kind", "family", "density_kg_m3", "particle_size"]
    list_filter = ["kind", ("project", ScopedFilter)]
    search_fields = ["name", "family"]
