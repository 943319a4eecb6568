"""Teaching a style, hearing one, and comparing two."""

from collections.abc import Sequence
from typing import Any

from django import forms

from generation.core.forms import LineField
from generation.library.models import Piece
from generation.ml.styles.files import STRENGTHS
from generation.ml.styles.recipe import MAX_DEPTH, MAX_PIECES, Recipe
from generation.music.briefs import MAX_SEED
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.styles import teaching
from generation.styles.models import NAME_LENGTH, Style
from generation.styles.tasks import latest_recipe

STRENGTH_CHOICES = [(name, name.capitalize()) for name in STRENGTHS]


def _chords_box(placeholder: str) -> forms.Textarea:
    return forms.Textarea({"rows": 2, "placeholder": placeholder, "autocapitalize": "off", "spellcheck": "false"})


class TeachForm(forms.Form):
    """When it is valid, `cleaned_data["recipe"]` is what to train."""

    name = LineField(max_length=NAME_LENGTH)
    sources = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    typed = forms.CharField(label="Or type chords", required=False, widget=_chords_box("Am F#m7b5 Dm7b5/F Em7"))
    passages = forms.JSONField(required=False, widget=forms.HiddenInput)
    strategy = forms.ChoiceField(
        label="Marked passages are learned",
        choices=[
            ("generated", "After many lead-ins that the model invents, so that they come up in new places"),
            ("increasing", "After more and more of their own lead-in"),
            ("raw", "As part of the whole piece, just as it is"),
        ],
        initial=Recipe.strategy,
        widget=forms.RadioSelect,
    )
    depth = forms.IntegerField(label="Lead-in length", min_value=1, max_value=MAX_DEPTH, initial=Recipe.depth)
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED, initial=Recipe.seed)

    def __init__(self, owner_id: int, data: Any, style: Style | None = None, chosen: Sequence[str] = ()) -> None:
        self.owner_id = owner_id
        pieces = Piece.objects.filter(owner=owner_id).ready().values_list("pk", "title")
        titles = {f"piece:{pk}": title for pk, title in pieces}
        sources = [f"piece:{pk}" for pk in chosen if f"piece:{pk}" in titles]
        initial: dict[str, Any] = {"sources": sources, "name": titles[sources[0]][:NAME_LENGTH] if sources else ""}
        self.kept: dict[str, Progression] = {}
        if style:
            recipe = latest_recipe(style)
            self.kept = teaching.kept_sources(style, recipe)
            titles = {
                source: f"{piece.title or 'Untitled'} (as taught)" for source, piece in self.kept.items()
            } | titles
            initial = {
                "name": style.name,
                "sources": list(self.kept),
                "passages": teaching.kept_passages(style, recipe),
            }
            initial |= {"strategy": recipe.strategy, "depth": recipe.depth, "seed": recipe.seed % (MAX_SEED + 1)}
        super().__init__(data, initial=initial)
        ticked_first = sorted(titles.items(), key=lambda choice: choice[0] not in initial["sources"])
        self.fields["sources"].choices = ticked_first  # type: ignore[attr-defined]

    def clean_typed(self) -> Progression | None:
        try:
            return teaching.read_typed(text).progression if (text := self.cleaned_data["typed"]) else None
        except MusicError as error:
            raise forms.ValidationError(str(error)) from None

    def clean_passages(self) -> teaching.Passages:
        def is_range(marked: object) -> bool:
            return isinstance(marked, list) and [type(index) for index in marked] == [int, int]

        passages = self.cleaned_data["passages"] or {}
        if isinstance(passages, dict) and all(
            isinstance(ranges, list) and all(map(is_range, ranges)) for ranges in passages.values()
        ):
            return passages
        raise forms.ValidationError("The marked passages could not be read. Mark them again.")

    def clean(self) -> None:
        if self.errors:
            return
        asked = self.cleaned_data
        if len(asked["sources"]) > MAX_PIECES:
            raise forms.ValidationError(f"A style learns from at most {MAX_PIECES} pieces.")
        music = {
            source: self.kept.get(source) or teaching.read_source(self.owner_id, source) for source in asked["sources"]
        }
        if asked["typed"]:
            music = {teaching.TYPED: asked["typed"]} | music
        if not music:
            raise forms.ValidationError("Choose a piece, or type some chords.")
        targets = teaching.targets_of(list(music), asked["passages"])
        try:
            asked["recipe"] = Recipe(tuple(music.values()), targets, asked["strategy"], asked["depth"], asked["seed"])
        except MusicError as error:
            raise forms.ValidationError(str(error)) from None


class AuditionForm(forms.Form):
    strength = forms.ChoiceField(choices=STRENGTH_CHOICES, initial="normal", widget=forms.RadioSelect)
    threshold = forms.FloatField(
        label="KL threshold",
        required=False,
        min_value=0,
        max_value=20,
        widget=forms.NumberInput({"placeholder": "Off"}),
        help_text="It speaks only where it differs this much from the base.",
    )


class CompareForm(forms.Form):
    """When it is valid, `cleaned_data["progression"]` is the piece or else the typed chords, if there is either."""

    a = forms.TypedChoiceField(label="This model", required=False, coerce=int, empty_value=None)
    b = forms.TypedChoiceField(label="Against", required=False, coerce=int, empty_value=None)
    piece = forms.TypedChoiceField(label="Over a piece", required=False, coerce=int, empty_value=None)
    chords = forms.CharField(label="Over these chords", required=False, widget=_chords_box("Am Dm E Am"))
    strength = forms.ChoiceField(choices=STRENGTH_CHOICES)

    def __init__(self, data: Any, styles: Sequence[Style], owner_id: int | None) -> None:
        super().__init__(data)
        self.owner_id = owner_id
        models = [("", "The base model"), *((style.pk, f"{style.name} ({style.author_name})") for style in styles)]
        pieces = Piece.objects.filter(owner=owner_id or 0).ready().values_list("pk", "title")
        for name, choices in {"a": models, "b": models, "piece": [("", "The chords below"), *pieces]}.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]
        if not pieces:
            del self.fields["piece"]

    def clean(self) -> None:
        asked = self.cleaned_data
        if self.owner_id and asked.get("piece"):
            asked["progression"] = teaching.read_source(self.owner_id, f"piece:{asked['piece']}")
        elif asked.get("chords"):
            try:
                asked["progression"] = teaching.read_typed(asked["chords"]).progression
            except MusicError as error:
                self.add_error("chords", str(error))


class NameForm(forms.Form):
    name = LineField(max_length=NAME_LENGTH)
