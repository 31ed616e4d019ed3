"""What the Molecules tab says: its live sentence, its explanation and its script."""

from .._content import Sentence
from .._scripts import call
from ._inspection import N_NEIGHBOURS, Inspection
from ._settings import KERNELS, MoleculeSettings
from ._study import Study

HOW_IT_WORKS = """
<p>A molecule is described by its <b>paths</b>: every walk of up to <i>depth</i> bonds that uses no
bond twice, written as its elements and bond types, such as C–C=O. Let <i>a<sub>p</sub></i> and
<i>b<sub>p</sub></i> count the path <i>p</i> in two molecules.</p>
<p class="formula">MinMax = Σ min(<i>a<sub>p</sub></i>, <i>b<sub>p</sub></i>) /
Σ max(<i>a<sub>p</sub></i>, <i>b<sub>p</sub></i>)</p>
<p><b>Tanimoto</b> is the same with each count cut to 0 or 1. <b>Hybrid</b> hashes the paths into
bits and mixes their Tanimoto <i>T</i> with <i>T</i>′, that of the bits left unset;
<i>θ</i> is the share of bits that are set.</p>
<p class="formula">Hybrid = ((2 − <i>θ</i>) <i>T</i> + (1 + <i>θ</i>) <i>T</i>′) / 3</p>
<p>The <b>voted perceptron</b> goes through the molecules and remembers each one that it gets wrong.
Every version of it then votes, weighted by how long it lasted. The <b>SVM</b> looks for the widest
margin. Both see only the similarities, and every score comes from a model that never saw that
molecule. Close relatives of it were seen, so expect less on a new chemical series; and the best of
many settings tried here flatters itself a little.</p>
"""

_CLASSIFIERS = {"perceptron": "the voted perceptron", "svm": "an SVM"}


def protocol(study: Study) -> str:
    return "Leave-one-out" if study.n_folds is None else f"{study.n_folds}-fold"


def accuracy_sentence(settings: MoleculeSettings, study: Study) -> Sentence:
    result = study.evaluations[settings.kernel, settings.depth, settings.classifier]
    sentence = Sentence(
        f"{{}} with {_CLASSIFIERS[settings.classifier]} predicts {{:.1%}} of "
        f"{len(study.points):,} held-out molecules rightly (AUC {{:.3f}}), against {{:.1%}} for "
        "the commoner label.",
        KERNELS[settings.kernel],
        result.accuracy,
        result.auc,
        result.baseline_accuracy,
    )
    return sentence + study.labelled.remarks


def molecule_sentence(study: Study, inspection: Inspection) -> Sentence:
    words, name = study.labelled.label_names, inspection.name
    name, predicted = name[:39] + "…" if len(name) > 40 else name, words[inspection.prediction]
    if inspection.position is None:
        sentence = Sentence("The prediction for {} is {}.", name, predicted)
    else:
        truth = words[study.labelled.molecules.labels[inspection.position]]
        sentence = Sentence("With {} held out, the prediction is {},", name, predicted) + (
            "which is right." if truth == predicted else Sentence("but its label is {}.", truth)
        )
    neighbours = inspection.neighbours
    return sentence + Sentence(
        f"Of its {len(neighbours)} nearest neighbours, {{}} agree with the prediction, and the "
        "nearest is {:.2f} alike.",
        int((neighbours.label == predicted).sum()),
        neighbours.similarity.iloc[0],
    )


def script(settings: MoleculeSettings, study: Study, inspection: Inspection, loading: str) -> str:
    kernel = call("PathKernel", **settings.kernel_arguments(settings.kernel, settings.depth))
    options = settings.evaluation_arguments(settings.classifier, study.n_folds)
    imports, names = ["import numpy as np"] * ("np." in study.labelled.code), ["PathKernel"]
    lines = [f"kernel = {kernel}", "gram = kernel.fit_transform(molecules)"]
    if settings.view != "why" or inspection.position is not None:
        names.append("evaluate_kernel")
        lines.append("result = " + call("evaluate_kernel", "gram", "molecules.labels", **options))
    if settings.view != "why":
        lines.append('print(f"accuracy {result.accuracy:.1%}, AUC {result.auc:.3f}")')
    else:
        if inspection.position is not None:
            lines += [
                f"molecule = molecules[{inspection.position}]",
                f"prediction = result.predictions[{inspection.position}]",
                f"nearest = kernel.search(molecule, k={N_NEIGHBOURS + 1})",
                f"nearest = nearest[nearest.position != {inspection.position}]",
            ]
        else:
            if settings.classifier == "svm":
                imports.append("from sklearn.svm import SVC")
                model = f'SVC(kernel="precomputed", C={settings.penalty})'
            else:
                names.append("VotedPerceptron")
                model = f"VotedPerceptron(n_epochs={settings.epochs}, random_state={settings.seed})"
            lines += [
                f"model = {model}.fit(gram, molecules.labels)",
                f"molecule = {inspection.name!r}",
                "prediction = model.predict(kernel.transform(molecule))[0]",
                f"nearest = kernel.search(molecule, k={N_NEIGHBOURS})",
            ]
        lines.append('print(f"the nearest is {nearest.similarity.iloc[0]:.2f} alike")')
    imports.append(f"from spml_explore.molecules import {', '.join(names)}")
    return "\n".join(filter(None, [*imports, loading, study.labelled.code, *lines]))
