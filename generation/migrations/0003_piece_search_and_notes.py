from typing import Any

from django.db import migrations, models

from generation.library.search import folded, sounds
from generation.music.symbols import parse_symbol


def fill_search_columns(apps: Any, schema_editor: Any) -> None:
    pieces = apps.get_model("generation", "Piece").objects
    for pk, title, symbols in list(pieces.values_list("pk", "title", "symbols")):
        chords = filter(None, map(parse_symbol, symbols.split()))
        pieces.filter(pk=pk).update(words=folded(title), sounds=sounds(chords))


class Migration(migrations.Migration):
    dependencies = [
        ("generation", "0002_taught_passages_and_sharing"),
    ]

    operations = [
        migrations.AddField(
            model_name="piece",
            name="packed_notes",
            field=models.BinaryField(default=b""),
        ),
        migrations.AddField(
            model_name="piece",
            name="sounds",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="piece",
            name="words",
            field=models.TextField(blank=True),
        ),
        migrations.AlterField(
            model_name="piece",
            name="key",
            field=models.CharField(blank=True, max_length=16),
        ),
        migrations.RunPython(fill_search_columns, migrations.RunPython.noop),
    ]
