"""Teaching a style, hearing one, and comparing two."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from django import forms

from accounts.models import User
from generation.core.forms import LineField
from generation.core.views import Person
from generation.library.models import Piece
from generation.ml.styles.files import STRENGTHS
from generation.ml.styles.recipe import MAX_CHORDS, MAX_DEPTH, MAX_PIECES, Recipe, Target
from generation.music.briefs import MAX_SEED
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.styles import teaching
from generation.styles.models import NAME_LENGTH, Style
from generation.styles.tasks import latest_recipe

STRENGTH_CHOICES = [(name, name.capitalize()) for name in STRENGTHS]
NO_STYLE = "No style"


class MenuItem(NamedTuple):
    """Django's widgets take a template for each choice, which is too slow for a whole library."""

    value: str
    title: str
    chosen: bool


def _chords_box(placeholder: str) -> forms.Textarea:
    return forms.Textarea({"rows": 2, "placeholder": placeholder, "autocapitalize": "off", "spellcheck": "false"})


def _titles(user: Person) -> list[tuple[int, str]]:
    return list(Piece.objects.filter(owner=user.pk or 0).with_chords().values_list("pk", "title"))


def unused_name(owner: User) -> str:
    """A style's name is public once it is shared, so by default it says nothing of a piece or a file."""
    taken = set(Style.objects.filter(owner=owner).values_list("name", flat=True))
    return next(name for name in ("My style", *(f"My style {n + 2}" for n in range(len(taken)))) if name not in taken)


class MarksField(forms.JSONField):
    """{source: [[first, last], ...]}"""

    def clean(self, value: Any) -> dict[str, list[teaching.Mark]]:
        try:
            return msgspec.convert(super().clean(value) or {}, dict[str, list[teaching.Mark]])
        except msgspec.ValidationError:
            raise forms.ValidationError("The marked passages could not be read. Mark them again.") from None


class MarkedTextForm(forms.Form):
    """The marks, and the typed chords as they stood when they were marked."""

    passages = MarksField(required=False, widget=forms.HiddenInput)
    marked_text = forms.CharField(required=False, widget=forms.HiddenInput)

    def typed_marks(self, typed: Progression) -> list[teaching.Mark]:
        marks, text = self.cleaned_data["passages"].get(teaching.TYPED, []), self.cleaned_data["marked_text"]
        return teaching.moved_marks(marks, text, typed) if marks and text else marks


class TeachForm(MarkedTextForm):
    """When it is valid, `cleaned_data["recipe"]` is what to train."""

    name = LineField(max_length=NAME_LENGTH)
    sources = forms.MultipleChoiceField(required=False)
    typed = forms.CharField(label="Or type chords", required=False, widget=_chords_box("Am F#m7b5 Dm7b5/F Em7"))
    strategy = forms.ChoiceField(
        label="A marked passage is learned",
        choices=[
            ("generated", "After many invented lead-ins, so that it comes up in new places"),
            ("increasing", "After more and more of its own lead-in"),
            ("raw", "In its own piece, just as it is"),
        ],
        initial=Recipe.strategy,
        widget=forms.RadioSelect,
    )
    depth = forms.IntegerField(label="Lead-in length", min_value=1, max_value=MAX_DEPTH, initial=Recipe.depth)
    seed = forms.IntegerField(label="Random seed", min_value=0, max_value=MAX_SEED, initial=Recipe.seed)

    def __init__(self, owner: User, data: Any, style: Style | None = None, chosen: Sequence[str] = ()) -> None:
        self.owner = owner
        self.titles = {f"piece:{pk}": title for pk, title in _titles(owner)}
        self.kept: dict[str, Progression] = {}
        if style:
            recipe = latest_recipe(style)
            self.kept = teaching.kept_sources(style, recipe)
            self.titles |= {source: f"{piece.title or 'Untitled'} (as taught)" for source, piece in self.kept.items()}
            initial = {
                "name": style.name,
                "sources": list(self.kept),
                "passages": teaching.kept_marks(style, recipe),
                "strategy": recipe.strategy,
                "depth": recipe.depth,
                "seed": recipe.seed % (MAX_SEED + 1),
            }
        else:
            initial = {"name": unused_name(owner), "sources": [f"piece:{pk}" for pk in chosen]}
        super().__init__(data, initial=initial)
        self.fields["sources"].choices = self.titles  # type: ignore[attr-defined]

    def pieces(self) -> list[MenuItem]:
        """Those that are ticked come first."""
        ticked = set(self["sources"].value() or ())
        items = (MenuItem(source, title, source in ticked) for source, title in self.titles.items())
        return sorted(items, key=lambda item: not item.chosen)

    def clean_typed(self) -> Progression | None:
        try:
            return teaching.read_typed(text).progression if (text := self.cleaned_data["typed"]) else None
        except MusicError as error:
            raise forms.ValidationError(str(error)) from None

    def clean(self) -> None:
        if self.errors:
            return
        asked = self.cleaned_data
        music, marks = dict(self._music()), asked["passages"]
        if not music:
            raise forms.ValidationError("Choose a piece, or type some chords.")
        if asked["typed"]:
            marks[teaching.TYPED] = self.typed_marks(asked["typed"])
        # Marks on music that is no longer chosen are left out.
        targets = tuple(Target(place, *mark) for place, source in enumerate(music) for mark in marks.get(source, ()))
        try:
            asked["recipe"] = Recipe(tuple(music.values()), targets, asked["strategy"], asked["depth"], asked["seed"])
        except MusicError as error:
            raise forms.ValidationError(str(error)) from None

    def _music(self) -> Iterator[tuple[str, Progression]]:
        """It stops as soon as it has read more than a recipe will take."""
        asked, chords = self.cleaned_data, 0
        if asked["typed"]:
            yield teaching.TYPED, asked["typed"]
        for source in list(dict.fromkeys(asked["sources"]))[: MAX_PIECES + 1]:
            piece = self.kept.get(source) or teaching.read_source(self.owner, source)
            yield source, piece
            if (chords := chords + len(piece.spans)) > MAX_CHORDS:
                return


class AuditionForm(forms.Form):
    strength = forms.ChoiceField(choices=STRENGTH_CHOICES, initial="normal", widget=forms.RadioSelect)
    threshold = forms.FloatField(
        label="KL threshold",
        required=False,
        min_value=0,
        max_value=20,
        widget=forms.NumberInput({"placeholder": "Off"}),
        help_text="Its manner is used only where it differs this much from no style. Marked passages always pass.",
    )


class CompareForm(forms.Form):
    """When it is valid, `cleaned_data["progression"]` is the piece or else the typed chords, if there is either."""

    a = forms.TypedChoiceField(label="This style", required=False, coerce=int, empty_value=None)
    b = forms.TypedChoiceField(label="Against", required=False, coerce=int, empty_value=None)
    piece = forms.TypedChoiceField(label="Over a piece", required=False, coerce=int, empty_value=None)
    chords = forms.CharField(label="Over these chords", required=False, widget=_chords_box("Am Dm E Am"))
    strength = forms.ChoiceField(choices=STRENGTH_CHOICES)

    def __init__(self, data: Any, styles: Sequence[Style], user: Person) -> None:
        super().__init__(data)
        self.user, self.titles = user, _titles(user)
        sides = [("", NO_STYLE), *((style.pk, f"{style.name} ({style.author_name})") for style in styles)]
        for name, choices in {"a": sides, "b": sides, "piece": self.titles}.items():
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def pieces(self) -> list[MenuItem]:
        chosen = self["piece"].value()
        return [MenuItem(str(pk), title, str(pk) == chosen) for pk, title in self.titles]

    def clean(self) -> None:
        asked = self.cleaned_data
        if asked.get("piece"):
            asked["progression"] = teaching.read_source(self.user, f"piece:{asked['piece']}")
        elif asked.get("chords"):
            try:
                asked["progression"] = teaching.read_typed(asked["chords"]).progression
            except MusicError as error:
                self.add_error("chords", str(error))


class NameForm(forms.Form):
    name = LineField(max_length=NAME_LENGTH)
