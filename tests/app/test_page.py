import asyncio
import subprocess
import sys

import pytest

from spml_explore.app import _page
from spml_explore.app._page import Page
from spml_explore.data import InputError


def test_parts_wait_for_the_browser_and_only_the_newest_is_sent():
    sent = []
    page = Page(lambda event: None)
    page.send = lambda message: sent.append(message["parts"])

    async def talk():
        page.put("card:a", 1)
        page.put("card:b", 1)
        page._receive(None, {"type": "hello", "count": 1}, [])
        for frame in (2, 3):
            await asyncio.sleep(0)
            page.put("card:a", frame)
            page.put("card:b", 1)
        assert not page.is_caught_up
        page._receive(None, {"type": "drawn"}, [])
        await asyncio.sleep(0)

    asyncio.run(talk())
    assert sent == [{"card:a": 1, "card:b": 1, "heard": 1}, {"card:a": 3}]


def test_chunks_join_into_files_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(_page, "MAX_UPLOAD_BYTES", 5)
    page = Page(lambda event: None)

    def upload(*chunks):
        for chunk in chunks:
            page._receive(None, {"type": "chunk", "filename": "a.csv"}, [memoryview(chunk)])
        return page.take_uploads()

    with pytest.raises(InputError, match=r"a\.csv is over the limit"):
        upload(b"abc", b"def", b"g")
    (file,) = upload(b"ab", b"c")
    assert (file.open().name, file.open().read()) == ("a.csv", b"abc")


def test_the_first_figures_need_no_heavy_import():
    script = """
import sys
from spml_explore.app import UnscramblePanel
panel = UnscramblePanel()
panel._stage.render(panel.settings, next(panel.compute(panel.settings)), False)
print(*(name for name in ("pandas", "sklearn", "numba", "plotly") if name in sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["plotly"]


def test_parts_that_were_never_acknowledged_are_sent_once_more(monkeypatch):
    monkeypatch.setattr(_page, "ACKNOWLEDGEMENT_TIMEOUT", 0.001)
    sent = []
    page = Page(lambda event: None)
    page.send = lambda message: sent.append(message["parts"])

    async def talk():
        page._receive(None, {"type": "hello", "count": 1}, [])
        for _ in range(10):
            await asyncio.sleep(0.005)

    asyncio.run(talk())
    assert sent == [{"heard": 1}] * 2
