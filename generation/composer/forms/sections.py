"""The edits of a take's sections."""

from typing import Any

from django import forms

from generation.composer.forms.edits import TakeEdit
from generation.core.forms import LineField, choices
from generation.music import section_edits
from generation.music.draft_bars import blocks_of
from generation.music.drafts import Draft
from generation.music.progression import MAX_SECTION_NAME
from generation.music.prompts import LEVELS
from generation.music.section_edits import Reshaped
from generation.music.song_forms import MAX_SECTION_BARS


class SectionEdit(TakeEdit):
    """`place` counts the take's sections from 0, with each run of bars outside them as one more."""

    place = forms.IntegerField(label="Section", min_value=0)

    def clean_place(self) -> int:
        return self._existing("place")

    def apply(self, **values: Any) -> Draft:
        draft, self.blank = self.reshape(**values)
        return draft

    def reshape(self, **values: Any) -> Reshaped:
        raise NotImplementedError

    def _existing(self, name: str) -> int:
        if (place := int(self.cleaned_data[name])) >= len(blocks_of(self.draft.progression)):
            raise forms.ValidationError("There is no such section.")
        return place


class AddSection(SectionEdit):
    """After the one at `place`."""

    name = LineField(max_length=MAX_SECTION_NAME)
    bars = forms.IntegerField(min_value=1, max_value=MAX_SECTION_BARS, required=False)

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.added(self.draft, values["place"] + 1, values["name"], values["bars"])


class DuplicateSection(SectionEdit):
    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.duplicated(self.draft, **values)


class MoveSection(SectionEdit):
    to = forms.IntegerField(min_value=0)

    def clean_to(self) -> int:
        return self._existing("to")

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.moved(self.draft, **values)


class RemoveSection(SectionEdit):
    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.removed(self.draft, **values)


class ResizeSection(SectionEdit):
    bars = forms.IntegerField(min_value=1, max_value=MAX_SECTION_BARS)

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.resized(self.draft, **values)


class RenameSection(SectionEdit):
    name = LineField(max_length=MAX_SECTION_NAME)

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.renamed(self.draft, **values)


class UnlinkSection(SectionEdit):
    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.unlinked(self.draft, **values)


class SectionEnergy(SectionEdit):
    energy = forms.TypedChoiceField(choices=choices(LEVELS), required=False, empty_value=None)

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.with_energy(self.draft, **values)


class TransposeSection(SectionEdit):
    semitones = forms.IntegerField(min_value=-11, max_value=11)

    def reshape(self, **values: Any) -> Reshaped:
        return section_edits.transposed(self.draft, **values)


SECTION_EDITS: dict[str, type[TakeEdit]] = {
    "add-section": AddSection,
    "duplicate-section": DuplicateSection,
    "move-section": MoveSection,
    "remove-section": RemoveSection,
    "resize-section": ResizeSection,
    "rename-section": RenameSection,
    "unlink-section": UnlinkSection,
    "section-energy": SectionEnergy,
    "transpose-section": TransposeSection,
}
