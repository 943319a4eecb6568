from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import User


@admin.register(User)
class MemberAdmin(UserAdmin):
    """Staff delete an account as its member would, so a worker erases it, and they see nothing that is in it."""

    def get_deleted_objects(
        self, objs: Any, request: HttpRequest
    ) -> tuple[list[str], dict[str, int], set[str], list[str]]:
        return [f"{member}, with all that they have made" for member in objs], {"members": len(objs)}, set(), []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        obj.close()

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[User]) -> None:
        for member in queryset:
            member.close()
