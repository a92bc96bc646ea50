from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group

from specimens.models.people import User
from specimens.web.admin import Scoped
from specimens.web.pages import Menu

admin.site.unregister(Group)


@admin.register(User)
class UserAdmin(Scoped, auth_admin.UserAdmin):
    menu = Menu("Set-up", 80, "People")
    list_display = ["username", "name", "role", "email", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    search_fields = ["username", "name", "email"]
    filter_horizontal = []
    actions = None
    fieldsets = [(None, {"fields": ["username", "password", "name", "email", "role", "is_active"]})]
    add_fieldsets = [(None, {"fields": ["username", "name", "email", "role", "password1", "password2"]})]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        # So that the lab cannot lose its last administrator.
        return ["role", "is_active"] if obj == request.user else []

    def get_fieldsets(self, request: Any, obj: Any = None) -> Any:
        if self.has_change_permission(request):
            return super().get_fieldsets(request, obj)
        return [(None, {"fields": ["username", "name", "email", "role", "is_active"]})]

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False
