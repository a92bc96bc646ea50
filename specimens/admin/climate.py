from django.contrib import admin
from django.utils.html import format_html

from specimens.models.climate import Room
from specimens.web.admin import RecordAdmin
from specimens.web.pages import Menu


@admin.register(Room)
class RoomAdmin(RecordAdmin):
    menu = Menu("Bench", 70, "Rooms and climate")
    when_empty = "Add the room that your rigs stand in. Then type its climate, or let a logger send it."
    list_display = ["room", "sensor", "last_read_at"]
    list_display_links = None
    list_select_related = ["sensor"]

    @admin.display(ordering="name")
    def room(self, room: Room) -> str:
        return format_html('<a href="{}">{}</a>', room.get_absolute_url(), room)
