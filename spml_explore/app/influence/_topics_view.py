"""The view of TwitterRank: topics, their leaders, and the tests of both."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from spml_explore import data, influence
from spml_explore.plots.influence import plot_agreement, plot_followees, plot_homophily

from .._content import Html, Options, Sentence, escape
from .._layout import Card, View
from ._settings import InfluenceSettings
from ._wording import ordinal

_ALL_TOPICS = "all"
_ROWS = 20
_WORDS = 10

VIEW = View(
    "topics",
    "Topics",
    ("words words leaders leaders", "agreement homophily homophily followees"),
    (
        Card("words", "Topics", "Found by LDA in what each user wrote.", picks="topic"),
        Card("leaders", "Leaders", picks="user"),
        Card("agreement", "Do the rankings agree?", "Kendall's τ, over all users."),
        Card(
            "homophily",
            "Do users follow their like?",
            "A test for each. The dotted line is chance.",
        ),
        Card("followees", "Finding a hidden follow", "Lower is better. The dotted line is chance."),
    ),
    columns=(1.1, 0.3, 0.7, 1.4),
    rows=(1, 1.15),
    job="topics",
)


@dataclass(frozen=True, eq=False)
class Study:
    source: Any
    topics: Any
    model: Any
    homophily: pd.DataFrame | None = None
    followees: pd.DataFrame | str = "Hiding follows…"


def studies(
    log: Any, topics: Any, settings: InfluenceSettings, progress: Callable[..., None]
) -> Iterator[Study]:
    inputs = log.follows, topics.counts, topics.post_counts
    study = Study(log, topics, influence.TwitterRank(damping=settings.damping).fit(*inputs))
    yield study
    progress("Testing homophily")
    study = replace(study, homophily=influence.measure_homophily(log.follows, topics.counts))
    yield study
    try:
        followees = influence.evaluate_followees(
            *inputs,
            damping=settings.damping,
            progress=lambda done, total: progress("Hiding follows", done / total),
        )
    except data.InputError:
        followees = "There are too few users for this experiment."
    yield replace(study, followees=followees)


def chosen_topic(settings: InfluenceSettings, study: Study) -> int | None:
    if settings.topic == _ALL_TOPICS:
        return None
    numbers = _numbers(study)
    return numbers.index(settings.topic) if settings.topic in numbers else 0


def _numbers(study: Study) -> list[str]:
    return [str(number) for number in range(1, len(study.topics.words) + 1)]


def draw(settings: InfluenceSettings, study: Study) -> dict[str, Any]:
    topic, labels, numbers = chosen_topic(settings, study), study.topics.labels, _numbers(study)
    ranks = study.model.compare(topic)
    taus = ranks.corr(method="kendall")
    user = settings.user if settings.user in ranks.index else ranks["TwitterRank"].idxmax()
    places = ranks.rank(method="min", ascending=False).loc[user]
    subject = "all topics" if topic is None else labels[topic]
    chosen = _ALL_TOPICS if topic is None else numbers[topic]
    offered = dict(zip(numbers, labels, strict=True)) | {_ALL_TOPICS: "All topics together"}
    return {
        "sentence": _sentence(subject, ranks, taus, study.homophily),
        "topic": Options(offered, shown=chosen),
        "user": Options(ranks.index, shown=user),
        "words": _words(study, topic),
        "leaders": _leaders(ranks, user),
        "leaders.title": f"Leaders on {subject}",
        "leaders.note": f"{user} ranks {', '.join(map(ordinal, places))} in these lists.",
        "agreement": plot_agreement(taus),
        "homophily": "Testing…" if study.homophily is None else plot_homophily(study.homophily),
        "followees": study.followees
        if isinstance(study.followees, str)
        else plot_followees(study.followees),
    }


def _words(study: Study, chosen: int | None) -> Html:
    """Like a Table, but the words wrap."""
    rows = []
    for topic, share in enumerate(study.model.topic_weights_):
        words = escape(" ".join(study.topics.words[topic].index[:_WORDS]))
        rows.append(
            f"<tr tabindex=0 data-pick={topic + 1}{' class=marked' * (topic == chosen)}>"
            f'<td style="white-space:normal;background:none">{words}</td>'
            f"<td class=number>{share:.0%}</td></tr>"
        )
    head = "<thead><tr><th>top words</th><th class=number>share</th></tr></thead>"
    return Html(f"<table>{head}<tbody>{''.join(rows)}</tbody></table>")


def _leaders(ranks: pd.DataFrame, user: str) -> Html:
    """Four lists side by side. A cell picks its user, where a Table's row would pick one."""

    def cell(name: str) -> str:
        shown, marked = escape(name), " class=marked" * (name == user)
        return f'<td tabindex=0 data-pick="{shown}" title="{shown}"{marked}>{shown}</td>'

    lists = [scores.nlargest(_ROWS).index for _, scores in ranks.items()]
    head = "".join(f"<th>{method.replace('-sensitive', '')}</th>" for method in ranks)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in zip(*lists, strict=True))
    parts = f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody>"
    return Html(f'<table style="table-layout:fixed">{parts}</table>')


def _sentence(
    subject: str, ranks: pd.DataFrame, taus: pd.DataFrame, homophily: pd.DataFrame | None
) -> Sentence:
    leader, most_followed = ranks["TwitterRank"].idxmax(), ranks["In-degree"].idxmax()
    sentence = Sentence("On {}, the leader is {},", subject, leader) + (
        "who also has the most followers."
        if leader == most_followed
        else Sentence("though {} has the most followers.", most_followed)
    )
    if pd.notna(tau := taus.loc["TwitterRank", "In-degree"]):
        sentence += Sentence("The two rankings agree to τ = {:.2f}.", tau)
    if homophily is not None and homophily["users"].iloc[0]:
        share = homophily["significant"].iloc[0]
        sentence += Sentence("Of the users tested, {:.0%} follow people like them.", share)
    return sentence


def script(settings: InfluenceSettings, study: Study, loading: str) -> str:
    inputs = "social.follows, topics.counts, topics.post_counts"
    experiment = f"followees = evaluate_followees({inputs}, damping={settings.damping})"
    return f"""
from spml_explore.influence import TwitterRank, evaluate_followees, find_topics, measure_homophily
{loading}
topics = find_topics(social, n_topics={settings.n_topics}, random_state={settings.seed})
model = TwitterRank(damping={settings.damping}).fit({inputs})
ranks = model.compare(topic={chosen_topic(settings, study)})
tau = ranks.corr(method="kendall").loc["TwitterRank", "In-degree"]
alike = measure_homophily(social.follows, topics.counts)["significant"].iloc[0]
print(ranks["TwitterRank"].idxmax(), f"tau {{tau:.2f}}, homophily {{alike:.0%}}")
{"" if isinstance(study.followees, str) else experiment}
"""
