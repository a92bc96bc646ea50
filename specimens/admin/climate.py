from django.contrib import admin
from django.utils.html import format_html

from specimens.models.climate import Room
from specimens.web.admin import RecordAdmin


@admin.register(Room)
class RoomAdmin(RecordAdmin):
    title = "Rooms and climate"
    when_empty = "Add the room that your rigs stand in. Then type its climate, or let a logger send it."
    list_display = ["room", "sensor", "last_read_at"]
    list_display_links = None
    list_select_related = ["sensor"]

    @admin.display(ordering="name")
    def room(self, room: Room) -> str:
        return format_html('<a href="{}">{}</a>', room.get_absolute_url(), room)
