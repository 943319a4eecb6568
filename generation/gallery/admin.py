"""Moderation. Staff see what has been published or reported, never a private style or a recipe."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from generation.gallery.models import Complaint
from generation.styles.models import Style, Visibility
from generation.styles.services import update_style


class ModerationAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Style)
class StyleAdmin(ModerationAdmin):
    list_display = ["name", "author_name", "hidden", "open_reports", "like_count", "published"]
    list_filter = ["hidden"]
    search_fields = ["name", "description", "owner__username"]
    readonly_fields = ["name", "author_name", "description", "tags", "published"]
    fields = [*readonly_fields, "hidden"]
    ordering = ["-pk"]
    actions = ["hide", "show"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Style]:
        moderated = Style.objects.summaries().filter(Q(visibility=Visibility.PUBLIC) | Q(hidden=True))
        return moderated.annotate(reports=Count("complaints", filter=Q(complaints__resolved=False)))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Only along with its owner's account: hiding is enough, and loses nobody's work.
        return bool(request.resolver_match and "generation_style" not in request.resolver_match.view_name)

    def save_model(self, request: HttpRequest, obj: Style, form: Any, change: bool) -> None:
        update_style(obj.pk, hidden=obj.hidden)

    @admin.display(ordering="reports")
    def open_reports(self, style: Any) -> int:
        return style.reports

    @admin.action(description="Hide the selected styles", permissions=["change"])
    def hide(self, request: HttpRequest, styles: QuerySet[Style]) -> None:
        for style in styles:
            update_style(style.pk, hidden=True)

    @admin.action(description="Show the selected styles again", permissions=["change"])
    def show(self, request: HttpRequest, styles: QuerySet[Style]) -> None:
        for style in styles:
            update_style(style.pk, hidden=False)


@admin.register(Complaint)
class ComplaintAdmin(ModerationAdmin):
    list_display = ["style", "reason", "member", "created", "resolved"]
    list_filter = ["resolved"]
    readonly_fields = ["style", "reason", "member", "created"]
    ordering = ["resolved", "-pk"]
    actions = ["hide", "dismiss"]

    @admin.action(description="Hide the reported styles", permissions=["change"])
    def hide(self, request: HttpRequest, complaints: QuerySet[Complaint]) -> None:
        for pk in set(complaints.values_list("style", flat=True)):
            update_style(pk, hidden=True)
            Complaint.objects.filter(style=pk).update(resolved=True)

    @admin.action(description="Dismiss the selected reports", permissions=["change"])
    def dismiss(self, request: HttpRequest, complaints: QuerySet[Complaint]) -> None:
        complaints.update(resolved=True)
