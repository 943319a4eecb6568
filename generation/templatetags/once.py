import secrets

from django import template
from django.templatetags.static import static
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
def once() -> str:
    """Mark a form so that a view decorated with `once` can tell a double click from a second submission."""
    return format_html(
        '<input type="hidden" name="once" value="{}"><script type="module" src="{}"></script>',
        secrets.token_hex(8),
        static("js/once.js"),
    )
