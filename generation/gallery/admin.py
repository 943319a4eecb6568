"""Moderation. Staff see what has been published or reported, never a private style or a recipe."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.template.defaultfilters import pluralize

from generation.gallery.models import Complaint
from generation.gallery.services import set_hidden
from generation.styles.models import Style, Visibility


class ModerationAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def hide_all(self, request: HttpRequest, styles: set[int]) -> None:
        for pk in styles:
            set_hidden(pk, True)
        self.message_user(request, f"Hid {len(styles)} style{pluralize(len(styles))}, and closed any open reports.")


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
        moderated = Style.objects.summaries().filter(visibility=Visibility.PUBLIC)
        return moderated.annotate(reports=Count("complaints", filter=Q(complaints__resolved=False)))

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Only along with its owner's account: hiding is enough, and loses nobody's work.
        return bool(request.resolver_match and "generation_style" not in request.resolver_match.view_name)

    def save_model(self, request: HttpRequest, obj: Style, form: Any, change: bool) -> None:
        set_hidden(obj.pk, obj.hidden)

    @admin.display(ordering="reports")
    def open_reports(self, style: Any) -> int:
        return style.reports

    @admin.action(description="Hide the selected styles", permissions=["change"])
    def hide(self, request: HttpRequest, styles: QuerySet[Style]) -> None:
        self.hide_all(request, {style.pk for style in styles})

    @admin.action(description="Show the selected styles again", permissions=["change"])
    def show(self, request: HttpRequest, styles: QuerySet[Style]) -> None:
        for style in styles:
            set_hidden(style.pk, False)
        self.message_user(request, f"Showing {len(styles)} style{pluralize(len(styles))} again.")


@admin.register(Complaint)
class ComplaintAdmin(ModerationAdmin):
    list_display = ["style_name", "reason", "member", "created", "resolved"]
    list_filter = ["resolved"]
    readonly_fields = ["style_name", "reason", "member", "created"]
    fields = [*readonly_fields, "resolved"]
    ordering = ["resolved", "-pk"]
    actions = ["hide", "dismiss"]

    @admin.action(description="Hide the reported styles", permissions=["change"])
    def hide(self, request: HttpRequest, complaints: QuerySet[Complaint]) -> None:
        self.hide_all(request, set(complaints.values_list("style", flat=True)))

    @admin.action(description="Dismiss the selected reports", permissions=["change"])
    def dismiss(self, request: HttpRequest, complaints: QuerySet[Complaint]) -> None:
        count = complaints.update(resolved=True)
        self.message_user(request, f"Dismissed {count} report{pluralize(count)}.")
