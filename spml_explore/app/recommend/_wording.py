"""What the Recommend tab says."""

import pandas as pd

from .._content import Options, Sentence
from .._files import sample

HOW_IT_WORKS = """
<p>A walk starts at the user and steps to something they viewed, then to someone else who viewed
it, then to something <i>they</i> viewed, and so on. At an item it may stop, and that item gets the
credit. Anywhere, it may give up. An item's score is the chance that the walk stops there.</p>
<p class="formula"><i>L<sub>v</sub></i> = stop<sub><i>v</i></sub> <i>Y<sub>v</sub></i> +
go<sub><i>v</i></sub> Σ<sub><i>u</i></sub> <i>N</i>(<i>v</i>, <i>u</i>) <i>L<sub>u</sub></i> +
dummy · δ</p>
<p><b>Injection</b> is the chance of stopping at an item with one viewer, and <b>hub damping</b>
lowers it for popular items. The <b>dummy</b> is the chance of giving up. <b>Focus</b> sends the
first two steps to the viewers who share most with the user; at 1 the walk is the paper's.</p>
<p>To test a method, it sees the earlier half of the views and recommends. <b>Precision</b> is the
share of its recommendations that were viewed later, and <b>recall</b> the share of later views
that it recommended. <b>Global popularity</b> recommends what most people viewed, <b>local
popularity</b> what was most viewed together with the user's items, and <b>local rare</b> the same
relative to popularity.</p>
"""

WHAT_TO_BRING = {
    "user": Options((), shown=""),
    **sample(
        "recommended",
        "A row for each view, purchase or rating",
        "If the columns have other names, give them under More settings.",
        {
            "user": ["u1", "u1", "u2"],
            "item": ["Alien", "Brazil", "Alien"],
            "time": ["2024-03-01", "2024-03-09", "2024-04-17"],
        },
    ),
}


def advice(user: str | None, parts: pd.DataFrame) -> Sentence:
    who = Sentence("For those titles,") if user is None else Sentence("For {},", user)
    if parts.empty:
        return who + "nothing is left to recommend."
    first, reasons = parts.index[0], parts.iloc[0]
    if not reasons.any():
        return who + Sentence("no walk reaches anything new. {} is the most popular.", first)
    how_much = "mostly" if reasons.max() > reasons.sum() / 2 else "partly"
    viewer = "you picked" if user is None else "they viewed"
    return who + Sentence(f"try {{}}, {how_much} because {viewer} {{}}.", first, reasons.idxmax())


def verdict(precision: pd.Series) -> Sentence:
    local = precision[["Local popularity", "Local rare"]]
    return Sentence(
        f"Precision at 10 is {{:.3f}}, against {{:.3f}} for {local.idxmax().lower()} and {{:.3f}} "
        "for recommending what is most popular.",
        precision["Adsorption"],
        local.max(),
        precision["Global popularity"],
    )
