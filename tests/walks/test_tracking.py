import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from spml_explore.data import Events, InputError, load_dataset
from spml_explore.examples import make_careers
from spml_explore.walks import _tracking, track_centrality, track_proximity
from tests.walks.naive_walks import aggregated, all_proximities


def random_events(n_steps, n_events):
    rng = np.random.default_rng(0)
    table = {
        "source": [f"s{i}" for i in rng.integers(12, size=n_events)],
        "target": [f"t{i}" for i in rng.integers(5, size=n_events)],
        "time": rng.choice([t for t in range(n_steps) if t != 2], n_events),
        "weight": rng.uniform(0.1, 2, n_events),
    }
    return Events(pd.DataFrame(table))


@pytest.fixture(params=["tracker", "iteration"])
def engine(request, monkeypatch):
    if request.param == "iteration":
        monkeypatch.setattr(_tracking, "_LARGEST_CORE", 0)


def as_grid(history, events, names):
    grid = history.pivot(index="time", columns="node", values="score")
    return grid.reindex(index=events.times, columns=names).fillna(0).to_numpy()


@pytest.mark.parametrize("aggregation", ["global", "window", "exponential"])
def test_every_step_matches_the_definition(engine, aggregation):
    # Twenty steps at this half-life make the exponential weights rescale.
    events, options = random_events(20, 90), {"window": 2, "half_life": 0.25}
    slices = np.array([events.matrix(events.steps == t).toarray() for t in range(20)])
    matrices = [aggregated(slices, t, aggregation, **options) for t in range(20)]
    walks = np.array([all_proximities(matrix, 0.85) for matrix in matrices])
    active = np.array([np.append(m.sum(axis=1), m.sum(axis=0)) > 0 for m in matrices])
    options["aggregation"] = aggregation

    found = track_proximity(events, events.sources[3], **options)
    assert_allclose(as_grid(found, events, events.targets), walks[:, 3, 12:], atol=1e-9)
    found = track_proximity(events, events.targets[1], side="source", **options)
    assert_allclose(as_grid(found, events, events.sources), walks[:, 13, :12], atol=1e-9)
    central = (walks * active[:, :, None]).sum(axis=1) / active.sum(axis=1)[:, None].clip(1)
    found = track_centrality(events, side="source", **options)
    assert_allclose(as_grid(found, events, events.sources), central[:, :12], atol=1e-9)


def test_under_fixed_degrees_scores_only_rise(engine):
    events = random_events(8, 60)
    scores = as_grid(track_proximity(events, "s1", degrees="fixed"), events, events.targets)
    assert (np.diff(scores, axis=0) >= -1e-18).all()
    assert scores[-1].sum() > scores[0].sum()
    with pytest.raises(InputError, match="degree_scale"):
        track_centrality(events, degrees="fixed", degree_scale=1)


def test_the_table_is_tidy_and_ties_share_a_rank():
    rows = [("ann", "x", 1), ("bo", "x", 1), ("cy", "x", 1), ("di", "y", 1), ("bo", "x", 3)]
    events = Events(pd.DataFrame(rows, columns=["source", "target", "time"]), source_name="Person")
    history = track_proximity(events, "ann", side="person")
    assert history.columns.tolist() == ["time", "node", "score", "rank"]
    assert history.drop(columns="score").to_numpy().tolist() == [
        *([time, node, 1] for time in (1, 2) for node in ("bo", "cy")),
        *([3, "bo", 1], [3, "cy", 2]),
    ]
    assert len(track_proximity(events, "ann", side="person", top=1)) == 3


@pytest.mark.parametrize(("year", "seed"), [(2013, 0), (2008, 1), (2019, 2)])
def test_the_planted_change_shows_in_its_year(year, seed):
    events = make_careers(change_year=year, random_state=seed)
    leaders = track_proximity(events, "Author 1", aggregation="window", window=1, top=1)
    fields = leaders["node"].str.split().str[0]
    assert fields.tolist() == ["Databases"] * (year - 2005) + ["Learning"] * (2021 - year)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"query": "s99"}, "No event involves 's99'"),
        ({"side": "venue"}, "no side 'venue'"),
        ({"aggregation": "sliding"}, "aggregation"),
        ({"window": 0}, "window"),
        ({"aggregation": "exponential", "degrees": "fixed"}, "actual degrees"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        track_proximity(random_events(5, 40), **{"query": "s1", **options})


def test_dblp(data_folder):
    dblp = load_dataset("dblp")
    assert dblp.times.tolist() == list(range(2010, 2021))
    assert sorted(dblp.targets) == ["EDBT", "ICDE", "KDD", "PVLDB", "SIGIR", "SIGMOD"]
    assert not any("&" in name for name in dblp.sources)
    history = track_proximity(dblp, "PVLDB", aggregation="window")
    assert set(history[history["rank"] <= 2]["node"]) == {"ICDE", "SIGMOD"}


def test_ml_conferences_is_tracked_without_a_dense_core(data_folder):
    papers = load_dataset("ml-conferences")
    assert (len(papers), papers.target_name) == (27_870, "paper")
    history = track_proximity(papers, "Yoshua Bengio", side="author", top=1)
    assert history["node"].iloc[-1] == "Aaron Courville"
