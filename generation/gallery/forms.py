"""Searching, and what is shown when a style or a progression is shared."""

import re
from typing import Any

from django import forms
from django.forms import model_to_dict

from generation.core.forms import LineField, key_choices
from generation.gallery.models import Complaint, ProgressionLink
from generation.gallery.search import Changes
from generation.library.models import Piece
from generation.music.charts import TYPED, read_chart
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.signature import signature
from generation.music.symbols import to_symbol
from generation.styles.forms import NameForm
from generation.styles.models import MAX_TAGS, NAME_LENGTH, TAG_LENGTH, Style, Visibility

MAX_PAGE = 10_000


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Words",
        required=False,
        max_length=200,
        widget=forms.SearchInput({"placeholder": "A name, a tag or an author"}),
    )
    chords = forms.CharField(
        label="Progression, in any key",
        required=False,
        max_length=200,
        widget=forms.SearchInput(
            {"placeholder": "iv to bVII7, or Fm Bb7", "autocapitalize": "off", "spellcheck": "false"}
        ),
    )
    sort = forms.ChoiceField(
        required=False,
        choices=[("new", "New"), ("liked", "Liked"), ("practised", "Practised")],
        widget=forms.RadioSelect({"data-autosubmit": True}),
    )
    tag = forms.CharField(required=False, max_length=TAG_LENGTH, widget=forms.HiddenInput)
    page = forms.IntegerField(required=False, min_value=1, max_value=MAX_PAGE)

    def clean_chords(self) -> Changes | None:
        try:
            return Changes.read(text) if (text := self.cleaned_data["chords"]) else None
        except MusicError as error:
            raise forms.ValidationError(str(error)) from None


def _named_after_a_piece(style: Style) -> bool:
    """A piece's title is often its file's name, which must not be published unless it is typed again."""
    titles = (piece.get("title", "")[:NAME_LENGTH] for piece in style.recipe["pieces"])
    return style.visibility == Visibility.PRIVATE and not style.lineage and style.name in titles


class ShareStyleForm(NameForm):
    description = forms.CharField(required=False, max_length=1000, widget=forms.Textarea({"rows": 3}))
    tags = forms.CharField(required=False, max_length=400, help_text=f"Up to {MAX_TAGS}, with commas between them.")
    signature = forms.CharField(
        label="Chords on its card",
        max_length=400,
        help_text="Others see and hear these first. If you change them, retraining leaves them alone.",
        widget=forms.TextInput({"autocapitalize": "off", "spellcheck": "false"}),
    )
    key = forms.ChoiceField(label="Their key")
    visibility = forms.ChoiceField(label="Who can reach it", choices=Visibility.choices, widget=forms.RadioSelect)

    def __init__(self, style: Style, data: Any = None) -> None:
        self.style = style
        initial = {
            "name": "" if _named_after_a_piece(style) else style.name,
            "description": style.description,
            "tags": ", ".join(style.tags),
            "signature": " ".join(map(to_symbol, style.signature.chords)),
            "key": str(style.signature.key),
            "visibility": style.visibility,
        }
        super().__init__(data, initial=initial)
        if not initial["name"]:
            self.fields["name"].help_text = "It is named after one of your pieces. Choose a name for others to see."
        self.fields["key"].choices = key_choices(style.signature.key)  # type: ignore[attr-defined]

    def clean_tags(self) -> list[str]:
        typed = (
            " ".join(tag.lower().split())
            for tag in re.split(r"[,;\n，、；]|(?<!\b[A-Ga-g])#", self.cleaned_data["tags"])
        )
        tags = list(dict.fromkeys(filter(None, typed)))
        if len(tags) > MAX_TAGS:
            raise forms.ValidationError(f"That is {len(tags)} tags, and {MAX_TAGS} is the most.")
        for tag in tags:
            if len(tag) > TAG_LENGTH:
                raise forms.ValidationError(f"{quoted(tag)} is longer than {TAG_LENGTH} characters.")
        return tags

    def clean(self) -> None:
        if {"signature", "key"} <= self.cleaned_data.keys():
            key = Key.parse(self.cleaned_data.pop("key"))
            try:
                written = signature(read_chart(self.cleaned_data.pop("signature"), key, TYPED).chords, key)
                if written != self.style.signature:
                    self.cleaned_data |= {"signature_data": written.to_dict(), "signature_by_hand": True}
            except MusicError as error:
                self.add_error("signature", str(error))


class ComplaintForm(forms.ModelForm):
    class Meta:
        model = Complaint
        fields = ["reason"]
        widgets = {"reason": forms.Textarea({"rows": 3})}


class ProgressionLinkForm(forms.ModelForm):
    class Meta:
        model = ProgressionLink
        fields = ["title", "note", "with_melody"]
        field_classes = {"title": LineField}
        labels = {"note": "A note for whoever opens it", "with_melody": "Include the melody"}
        widgets = {"note": forms.Textarea({"rows": 3})}

    def __init__(self, piece: Piece, music: Progression, link: ProgressionLink | None, data: Any) -> None:
        # The title of a piece that came from a file is often that file's name.
        title = f"Chords in {music.key}" if piece.filename else piece.title
        initial = model_to_dict(link, self.Meta.fields) if link else {"title": title}
        super().__init__(data, initial=initial)
        if not music.melody:
            del self.fields["with_melody"]
