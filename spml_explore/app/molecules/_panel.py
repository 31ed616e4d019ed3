"""The Molecules tab: compare path kernels, classify, and see why two molecules are alike."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from spml_explore import data
from spml_explore.plots.molecules import plot_accuracy_by_depth, plot_kernel_map, plot_roc

from .._content import Html, Options, Table
from .._files import report_list
from .._layout import Card, View
from .._panel import Panel
from .._scripts import assignment
from .._sources import YOUR_FILE
from .._worker import Waiting
from . import _inspection, _wording
from ._dataset import LabelledSet, label_options, prepare
from ._inspection import Inspection, NamesOrSmiles
from ._settings import CLASSIFIERS, KERNELS, PRESETS, MoleculeSettings
from ._study import Study, run_study

PAIR = Card("pair", "The paths they share")
KERNELS_VIEW = View(
    "kernels",
    "Kernels",
    ("roc roc depths scores scores", "map pair pair pair nearest"),
    (
        Card("roc", "ROC curves"),
        Card("depths", "Accuracy against depth", picks="depth"),
        Card("scores", "Kernel or classifier?", picks="kernel"),
        Card("map", "Map of the set", picks="molecule"),
        PAIR,
        Card("nearest", "Nearest neighbours", picks="neighbour"),
    ),
    columns=(3.4, 0.3, 4.4, 0.6, 3.1),
    rows=(1, 1.12),
)
WHY_VIEW = View(
    "why",
    "Why alike",
    ("pair common", "pair different", "gallery gallery"),
    (
        PAIR,
        Card("gallery", "Nearest neighbours, with the paths each shares", picks="neighbour"),
        Card("common", "Longest shared paths", "A colon is an aromatic bond."),
        Card("different", "Shortest paths whose counts differ"),
    ),
    columns=(2.2, 1),
    rows=(1, 1, 1.25),
)
DATA_VIEW = View(
    "data",
    "Data",
    ("listing pair", "listing report"),
    (Card("listing", "Molecules", picks="molecule"), PAIR, Card("report", "How the data was read")),
    rows=(1.5, 1),
)


class MoleculesPanel(Panel[MoleculeSettings, Study]):
    """Path kernels on labelled molecules. ``data`` is a ``Molecules`` with labels."""

    name = "molecules"
    question = "Do molecules that look alike act alike?"
    how_it_works = _wording.HOW_IT_WORKS
    settings_type = MoleculeSettings
    views = (KERNELS_VIEW, WHY_VIEW, DATA_VIEW)
    presets = PRESETS

    def compute(self, settings: MoleculeSettings) -> Iterator[Study]:
        molecules = self.load(settings, "set", lambda: self._read(settings))
        is_upload = settings.set == YOUR_FILE
        threshold = settings.threshold if is_upload else ""
        labelled: LabelledSet = self.remember(
            "labelled",
            (settings.set, settings.file, settings.label, threshold),
            lambda: prepare(molecules, threshold, can_choose_label=is_upload),
        )
        yield from run_study(labelled, settings, self.progress)

    def _read(self, settings: MoleculeSettings) -> "data.Molecules":
        if not settings.file:
            raise Waiting("Choose a file of molecules and their labels.")

        def read(label: str | None) -> "data.Molecules":
            return data.read_molecules([file.open() for file in settings.file], label=label)

        guessed = self.remember("guessed", settings.file, lambda: read(None))
        is_guess = guessed.labels is not None and settings.label == guessed.label_name
        if is_guess or settings.label not in guessed.properties:
            return guessed
        return self.remember("read", (settings.file, settings.label), lambda: read(settings.label))

    def _inspect(self, settings: MoleculeSettings, study: Study) -> Inspection:
        return self.remember(
            "inspection",
            (study.kernel, settings.molecule),
            lambda: _inspection.inspect(study, settings),
        )

    def draw(self, settings: MoleculeSettings, result: Study) -> dict[str, Any]:
        inspection, labelled = self._inspect(settings, result), result.labelled
        names = inspection.neighbours.name.tolist()
        rank = names.index(settings.neighbour) if settings.neighbour in names else 0
        shared = self.remember("shared", (inspection, rank), lambda: inspection.shared_with(rank))
        is_why = settings.view == "why"
        contents = {
            "sentence": (
                _wording.molecule_sentence(result, inspection)
                if is_why
                else _wording.accuracy_sentence(settings, result)
            ),
            "molecule": NamesOrSmiles(labelled.names, shown=inspection.name),
            "neighbour": Options(
                {name: f"Neighbour {i}" for i, name in enumerate(names, 1)}, shown=names[rank]
            ),
            "map": lambda: plot_kernel_map(
                result.points,
                labelled.molecules.labels,
                names=labelled.names,
                label_names=labelled.label_names,
                selected=inspection.point.tolist(),
                neighbours=inspection.neighbours.position.tolist(),
            ),
            "map.note": f"Kernel PCA, showing {result.share_shown:.0%} of the variance.",
            "pair": lambda: _inspection.pair_markup(result, inspection, rank, shared),
            "pair.note": (
                f"{shared.paths.shared.sum():,} of their {len(shared.paths):,} kinds of path. "
                "Bluer bonds lie on more shared ones."
            ),
            "nearest": lambda: _inspection.neighbour_table(inspection, rank),
            "nearest.note": f"{KERNELS[settings.kernel]} similarity. Click to draw.",
            "gallery": lambda: self.remember(
                "gallery", (inspection, rank), lambda: _inspection.gallery_markup(inspection, rank)
            ),
            "common": lambda: _inspection.common_paths(shared),
            "different": lambda: _inspection.different_paths(shared),
            "listing": lambda: _listing(settings, result, inspection),
            "listing.note": "The most confident mistakes come first. Click one to draw it.",
            "report": lambda: report_list(labelled.molecules.report),
            **_comparison(settings, result),
        }
        if settings.set == YOUR_FILE:
            contents["label"] = label_options(self._read(settings))
        return contents

    def python(self, settings: MoleculeSettings, result: Study) -> str:
        reading = ""
        if settings.set == YOUR_FILE:
            files = [file.name for file in settings.file]
            source, label = files if files[1:] else files[0], self._read(settings).label_name
            reading = assignment("molecules", "data", "read_molecules", repr(source), label=label)
        loading = self.loading_code(settings, "set", "molecules", reading)
        return _wording.script(settings, result, self._inspect(settings, result), loading)

    def downloads(self, settings: MoleculeSettings, result: Study) -> dict[str, Callable[[], Any]]:
        return {
            "predictions.csv": lambda: _predictions(settings, result),
            "accuracy.csv": lambda: _accuracies(result),
        }


def _accuracies(study: Study) -> pd.DataFrame:
    rows = [(*key, result.accuracy, result.auc) for key, result in study.evaluations.items()]
    return pd.DataFrame(rows, columns=["kind", "depth", "classifier", "accuracy", "auc"])


def _predictions(settings: MoleculeSettings, study: Study) -> pd.DataFrame:
    result = study.evaluations[settings.kernel, settings.depth, settings.classifier]
    words = study.labelled.label_names
    return pd.DataFrame(
        {
            "name": study.labelled.names,
            "label": [words[label] for label in study.labelled.molecules.labels],
            "held-out prediction": [words[label] for label in result.predictions],
            "score": result.scores,
        }
    )


def _comparison(settings: MoleculeSettings, study: Study) -> dict[str, Any]:
    """The three cards that set the kernels side by side."""
    depth, classifier, found = settings.depth, settings.classifier, study.evaluations
    kinds = [kind for kind in KERNELS if (kind, depth, classifier) in found]
    accuracies = _accuracies(study).sort_values("kind", key=lambda k: k.map(list(KERNELS).index))
    method = f"{_wording.protocol(study)}, {CLASSIFIERS[classifier].replace('Voted', 'voted')}."
    positive = list(study.labelled.label_names.values())[1]
    stopped = f" Too many paths at depth {study.too_deep}." * (study.too_deep is not None)
    return {
        "roc": lambda: plot_roc({kind: found[kind, depth, classifier] for kind in kinds}),
        "roc.note": f"Held out. Positive is “{positive[:30]}”.",
        "depths": lambda: plot_accuracy_by_depth(
            accuracies[accuracies.classifier == classifier],
            baseline=found[settings.kernel, depth, classifier].baseline_accuracy,
            selected=depth,
        ),
        "depths.note": method + stopped,
        "scores": lambda: _score_table(settings, study, kinds),
        "scores.note": f"Held-out accuracy and AUC, at depth {depth}.",
    }


def _score_table(settings: MoleculeSettings, study: Study, kinds: list[str]) -> Html:
    rows = ""
    for kind in kinds:
        results = [study.evaluations[kind, settings.depth, each] for each in CLASSIFIERS]
        cells = "".join(
            f"<td class=number>{r.accuracy:.1%}<br><span class=muted>{r.auc:.3f}</span></td>"
            for r in results
        )
        marked = " class=marked" * (kind == settings.kernel)
        rows += f"<tr tabindex=0 data-pick={kind}{marked}><td>{KERNELS[kind]}</td>{cells}</tr>"
    guess = f"<td class=number>{results[0].baseline_accuracy:.1%}</td>"
    return Html(
        "<table><thead><tr><th>kernel</th><th class=number>perceptron</th><th class=number>SVM</th>"
        f"</tr></thead><tbody>{rows}<tr class=muted><td>Commoner label</td>{guess * 2}</tr>"
        "</tbody></table>"
    )


def _listing(settings: MoleculeSettings, study: Study, inspection: Inspection) -> Table:
    table = _predictions(settings, study)
    is_wrong = table.label != table["held-out prediction"]
    table = table.loc[(table.score.abs() * (1 - 2 * is_wrong)).sort_values(kind="stable").index]
    return Table(
        table,
        formats={"score": "+.2f"},
        picks=table.name.tolist(),
        marked=(table.name == inspection.name).tolist(),
    )
