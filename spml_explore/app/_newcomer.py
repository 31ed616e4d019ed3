"""The form in which a newcomer's attributes are filled in."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import pandas as pd

from ._content import Question

if TYPE_CHECKING:
    from spml_explore.metric import LinkModel

BLANK = "(blank)"
_MOST_OPTIONS = 500


class NewcomerForm:
    """A question for each of the model's fields, and the ``values`` that the answers give."""

    def __init__(self, model: "LinkModel", answers: dict[str, str]) -> None:
        self.model = model
        self.questions = [self._question(field) for field in model.fields_]
        self.values: dict[str, Any] = {}
        for question in self.questions:
            given = answers.get(question.name, "")
            if question.options and given not in question.options:
                given = question.unanswered
            if given not in ("", BLANK):
                self.values |= self._values(question.name, given)

    def _question(self, field: str) -> Question:
        encoder = self.model.encoder_
        if encoder is None:
            names = self.model.feature_weights()["feature"]
            if field in names.array:
                return Question(field, unanswered="0")
            return Question(field, note=f"Separated by commas, such as: {', '.join(names[:2])}")
        role = encoder.roles_[field]
        if role in ("category", "code"):
            labels, _ = encoder.levels(field)
            if len(labels) <= _MOST_OPTIONS:
                usual = as_text(self.model.network_.attributes[field].mode().iloc[0])
                usual = usual if usual in labels else labels[0]
                return Question(field, [*labels, BLANK], unanswered=usual)
        hint = {"number": "a number", "date": "a date, such as 2024-01-31", "text": "some words"}
        return Question(field, unanswered=hint.get(role, "a value") + ", or blank")

    def _values(self, field: str, given: str) -> dict[str, Any]:
        if self.model.encoder_ is None and field in ("words", "features"):
            return dict(Counter(filter(None, map(str.strip, given.split(",")))))
        return {field: given}


def as_text(value: Any) -> str:
    if pd.isna(value):
        return BLANK
    return f"{value:.10g}" if isinstance(value, float) else str(value)
