import io
import os

import pandas as pd
import pytest

from spml_explore.data import write_csv
from spml_explore.data._export import csv_bytes, write_atomically


def test_formulas_become_text_and_numbers_stay_numbers(tmp_path):
    table = pd.DataFrame(
        {"@who": pd.Categorical(["+1", "Zoë"]), "score": [-1.5, 2]},
        index=pd.Index(["=1+1", "a"], name="id"),
    )
    write_csv(table, tmp_path / "out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines == ["id,'@who,score", "'=1+1,'+1,-1.5", "a,Zoë,2.0"]


def test_an_empty_table_keeps_its_header():
    assert list(pd.read_csv(io.BytesIO(csv_bytes(pd.DataFrame(columns=["a", "b"]))))) == ["a", "b"]


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left")

    write_atomically(tmp_path / "model", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "model", b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"model": b"old"}
