"""The Influence tab: who is heeded, overall and on each topic."""

from collections.abc import Callable, Iterator
from textwrap import shorten
from typing import Any

from spml_explore import data, influence

from .._files import is_your_file
from .._panel import Panel
from .._scripts import assignment
from .._worker import Waiting
from . import _influence_view, _topics_view, _wording
from ._influence_view import Frame
from ._settings import PRESETS, InfluenceSettings
from ._topics_view import Study

_NOTE_LENGTH = 320


class InfluencePanel(Panel[InfluenceSettings, Frame | Study]):
    """Influence-Passivity and TwitterRank. ``data`` is a ``SocialLog``, or a Network of shares."""

    name = "influence"
    question = "Who is really listened to?"
    how_it_works = _wording.HOW_IT_WORKS
    settings_type = InfluenceSettings
    views = (_influence_view.VIEW, _topics_view.VIEW)
    presets = PRESETS

    def settings_for(self, given: Any) -> dict[str, Any]:
        has_only_text = isinstance(given, data.SocialLog) and not given.has("item")
        return super().settings_for(given) | ({"view": "topics"} if has_only_text else {})

    def compute(self, settings: InfluenceSettings) -> Iterator[Frame | Study]:
        social = self.load(settings, settings.source_field, lambda: self._read(settings))
        if settings.view == "influence":
            yield from _influence_view.frames(social, settings, self.progress)
            return
        if not isinstance(social, data.SocialLog):
            raise Waiting(
                "Topics need posts with text. Pick some from the list.", **_wording.WHAT_TO_BRING
            )
        if not social.follows.n_links:
            raise Waiting("TwitterRank needs a table of follows too.", **_wording.WHAT_TO_BRING)
        self.progress("Finding topics")
        topics = self.remember(
            "topics",
            (social, settings.n_topics, settings.seed),
            lambda: influence.find_topics(
                social,
                n_topics=settings.n_topics,
                random_state=settings.seed,
                progress=self.progress_of("Finding topics"),
            ),
        )
        yield from _topics_view.studies(social, topics, settings, self.progress)

    def _read(self, settings: InfluenceSettings) -> Any:
        if settings.reads_shares:
            return data.read_network(settings.shares_file[0].open(), directed=True)
        if not settings.posts_file:
            raise Waiting("Choose a table of posts, and one of follows.", **_wording.WHAT_TO_BRING)
        files, options = (*settings.posts_file, *settings.follows_file), settings.reading_options()
        log = self.remember(
            "files",
            (files, options),
            lambda: data.read_posts(*(file.open() for file in files), **options),
        )
        if settings.view == "influence":
            marks_reposts = log.has("repost_of") and settings.construction in ("auto", "retweet")
            if not log.has("item"):
                raise Waiting(
                    "These posts have no column of links or tags. Name it under More settings, or "
                    "open Topics.",
                    **_wording.WHAT_TO_BRING,
                )
            if not (marks_reposts or settings.follows_file):
                raise Waiting("Now choose a table of follows.", **_wording.WHAT_TO_BRING)
        return log

    def draw(self, settings: InfluenceSettings, result: Frame | Study) -> dict[str, Any]:
        if isinstance(result, Frame):
            contents, first_card = _influence_view.draw(settings, result), "passivity"
        else:
            contents, first_card = _topics_view.draw(settings, result), "words"
        if is_your_file(settings) and result.source.report:
            note = f"{contents.get(f'{first_card}.note', '')} {result.source.report}"
            contents[f"{first_card}.note"] = shorten(note, _NOTE_LENGTH, placeholder=" …")
        return contents

    def pace(self, settings: InfluenceSettings) -> float:
        return 0.45

    def downloads(
        self, settings: InfluenceSettings, result: Frame | Study
    ) -> dict[str, Callable[[], Any]]:
        if isinstance(result, Frame):
            return {"influence.csv": lambda: result.table}
        topic = _topics_view.chosen_topic(settings, result)
        return {"twitterrank.csv": lambda: result.model.compare(topic)}

    def python(self, settings: InfluenceSettings, result: Frame | Study) -> str:
        if settings.reads_shares:
            reader, files, options = "read_network", settings.shares_file, {"directed": True}
        else:
            files = (*settings.posts_file, *settings.follows_file)
            reader, options = "read_posts", settings.reading_options()
        reading = assignment("social", "data", reader, *(repr(f.name) for f in files), **options)
        loading = self.loading_code(settings, settings.source_field, "social", reading)
        if isinstance(result, Frame):
            return _influence_view.script(settings, result, loading)
        return _topics_view.script(settings, result, loading)
