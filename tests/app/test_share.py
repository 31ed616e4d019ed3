import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from spml_explore.app import Dashboard
from spml_explore.app._share import binder_link, decode_settings, read_query, write_query
from tests.app.toy import ToySettings

# As release 0.1.0 wrote it. It must keep opening.
FORMAT_1 = (
    "http://127.0.0.1:8866/?v=1&tab=unscramble&view=recovery&solver=stochastic&rule=knn"
    "&strength=1.5&noise=0.01&useless=3&node=Point+7&nodes=40&dimensions=3&degree=5&seed=9"
)


def opened(link):
    (panel,) = Dashboard(link=link).panels.values()
    return panel, panel._stage.player.error


@hypothesis_settings(derandomize=True, max_examples=50, deadline=None)
@given(
    node=st.text(),
    team=st.lists(st.text(), max_size=3),
    answers=st.dictionaries(st.text(), st.text(), max_size=3),
    rate=st.sampled_from(["auto", 0.01, 1]),
    loud=st.booleans(),
)
def test_any_settings_survive_a_link(**changes):
    settings = ToySettings(view="live").changed(changes)
    tab, raw = read_query("http://example.org/?" + write_query("toy", settings))
    assert tab == "toy"
    assert ToySettings().changed(decode_settings(ToySettings, raw)) == settings


def test_a_link_of_format_1_opens_whole():
    panel, error = opened(FORMAT_1 + "&token=abc&theme=dark")
    assert error == ""
    assert vars(panel.settings).items() >= {
        "solver": "stochastic", "rule": "knn", "strength": 1.5, "noise": 0.01, "useless": 3,
        "node": "Point 7", "nodes": 40, "dimensions": 3, "degree": 5, "seed": 9,
    }.items()  # fmt: skip


def test_what_mail_and_course_sites_add_to_a_link_is_ignored():
    panel, error = opened(FORMAT_1 + "&utm_source=mail&fbclid=1&gclid=2")
    assert (panel.settings.seed, error) == (9, "")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("v=1&seed=3&nodes=1e9", "Nodes must be a whole number from 10 to 150"),
        ("v=1&seed=3&rule=<b>", "must be one of"),
        ("v=1&seed=3&sed=2", "no setting 'sed'"),
        ("v=1&seed=3&tab=nope", "no tab 'nope'"),
        ("v=2&seed=3", "format '2'"),
        ("seed=3&node=" + "x" * 60_000, "longer than 50,000"),
    ],
    ids=range(6),
)
def test_a_bad_link_gets_a_message_and_the_defaults(query, cause):
    panel, error = opened(query)
    assert cause in error
    assert panel.settings == panel.defaults


def test_on_binder_the_link_launches_a_new_server(monkeypatch):
    monkeypatch.setenv("BINDER_LAUNCH_HOST", "https://mybinder.org/")
    monkeypatch.setenv("BINDER_REQUEST", "v2/gh/OWNER/REPO/HEAD")
    assert binder_link("v=1&tab=links") == (
        "https://mybinder.org/v2/gh/OWNER/REPO/HEAD"
        "?urlpath=voila%2Frender%2Fapp.ipynb%3Fv%3D1%26tab%3Dlinks"
    )
