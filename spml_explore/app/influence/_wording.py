"""The Influence tab's explanation, and the examples of the files that it takes."""

from .._content import Options
from .._files import sample

HOW_IT_WORKS = """
<p><b>Influence-Passivity</b> starts from <i>w<sub>ij</sub></i>, the share of <i>i</i>'s links that
<i>j</i> passed on. You are influential if passive people pass your links on, and passive if you
ignore the links of influential people. The two are computed from each other until they settle.</p>
<p class="formula"><i>P<sub>j</sub></i> = Σ<sub><i>i</i></sub> <i>I<sub>i</sub></i>
(1 − <i>w<sub>ij</sub></i>) / Σ<sub><i>k</i></sub> (1 − <i>w<sub>ik</sub></i>), &emsp;
<i>I<sub>i</sub></i> = Σ<sub><i>j</i></sub> <i>P<sub>j</sub></i> <i>w<sub>ij</sub></i> /
Σ<sub><i>k</i></sub> <i>w<sub>kj</sub></i></p>
<p>Influencers who share no audience, even through others, lie in different <b>components</b>, and
their scores do not compare. To test a measure, it is fitted on the past and asked which of the
newest links will be posted most.</p>
<p><b>TwitterRank</b> finds topics in what users write, then runs a walk for each topic <i>t</i>
from follower to followed. The walk prefers friends who post much (τ) and whose interest in the
topic (θ) is like the follower's, and it restarts at those who write on the topic.</p>
<p class="formula"><i>P<sub>t</sub></i>(<i>i</i>, <i>j</i>) = (1 − |θ<sub><i>it</i></sub> −
θ<sub><i>jt</i></sub>|) τ<sub><i>j</i></sub> / Σ<sub><i>i</i> follows <i>a</i></sub>
τ<sub><i>a</i></sub></p>
<p>That only makes sense if people follow those like them, which the <b>homophily</b> tests check
for each user. Kendall's τ is 1 for rankings that agree and 0 for unrelated ones.</p>
"""

_POSTS = {
    "user": ["u1", "u2", "u3"],
    "item": ["#tide", "#tide", "t.co/a"],
    "time": ["1", "2", "3"],
    "repost of": ["", "u1", ""],
}
_TEXTS = {"user": ["u1", "u2"], "text": ["A rocket launch tonight", "My best bread recipe"]}
_FOLLOWS = {"follower": ["u2", "u3", "u3"], "followed": ["u1", "u1", "u2"]}
_SHARES = {"source": ["u1", "u1"], "target": ["u2", "u3"], "weight": ["0.5", "0.04"]}


WHAT_TO_BRING = {
    "user": Options((), shown=""),
    **sample(
        "passivity",
        "Posts: a row for each",
        "Mark reposts, or give follows and times: dates or numbers.",
        _POSTS,
    ),
    **sample("followers", "Follows: a row for each", "Optional if reposts are marked.", _FOLLOWS),
    **sample(
        "ranking",
        "Or a ready graph",
        "The share of the source's posts that the target took up.",
        _SHARES,
    ),
    **sample("words", "Posts: a row for each", "Other columns may stay in the file.", _TEXTS),
    **sample("leaders", "Follows: a row for each", "Name users as the posts do.", _FOLLOWS),
}


def ordinal(place: float) -> str:
    number = int(place)
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number:,}{ending or 'th'}"
