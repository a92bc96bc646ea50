from django.contrib import admin

from specimens.models.climate import Room
from specimens.web.admin import RecordAdmin, link_column


@admin.register(Room)
class RoomAdmin(RecordAdmin):
    title = "Rooms and climate"
    when_empty = "Add the room that your rigs stand in. Then type its climate, or let a logger send it."
    list_display = ["room", "sensor", "last_read_at"]
    list_display_links = None
    list_select_related = ["sensor"]

    room = link_column("room", "name", "")
