"""Who published where, and when."""

import html
import json
from pathlib import Path

import pandas as pd

from .._events import Events
from .._report import Report, count_of
from ._dataset import Dataset, RemoteFile

_DBLP_LOCATION = "dataunitylab/paper-gender-analysis/412bfaad416f7612a0c3b0e60de4979eb4e18c80/data"
_DBLP_HASHES = {
    "edbt-2010": "9edbac634f6431879ec81d20a3816e50917901ad74fc149c3bf43f2ff7786453",
    "edbt-2011": "7b55072862d81df267da7f3814ec39d38134ebbc8a4e0164ffe382ebbfe42857",
    "edbt-2012": "a2d5331c2a58312a1715bf6cb45f962218c3c9d7a4d1a8d701432ef3415d0f34",
    "edbt-2013": "b81bcb2e841f7b147eb49494df30097f0aa949854141f6a3fc52e23a862cf295",
    "edbt-2014": "b0d172b76344a4eb6c18dce0ef567c90273b5ffac06dc89c3eb2cf677f8590d0",
    "edbt-2015": "7acf3e3f92a326833b347f02d2596991edd3a1f7f1c8d346ed940e0527e2231c",
    "edbt-2016": "089d5c55bf581f8e8cf2fb0c70548541af11addc16a7dac67451751e7af74055",
    "edbt-2017": "851950690fded11caab4b9f29f3b8fe6e6bc7180e3ad39bde889b921ab056711",
    "edbt-2018": "73731638fbf5e7492c34a9fe983f694bc2f4ec7fac8286e26b9225f1d3a12def",
    "edbt-2019": "a6c490502b5c62d4c6163268188337c19b8c48658654da5a2dcc96b0000d1b9f",
    "edbt-2020": "7c223acb4a6dbb11c8260155f4cdf21126ccfe4279454981ccda696c09184274",
    "icde-2010": "7985271b2c0e5364a90008a10564a9101c3b1ffebbc5a76273c96c6179fde206",
    "icde-2011": "d9837628f0eef80b5f24fa9c9447af5ae683765031fdcc9dbc9f1c9ab1415757",
    "icde-2012": "6539073629ea3b15ae47324d2b210e40f69a50b71fb5be0994c789be5444ba41",
    "icde-2013": "a5b5882c1de49faebdcea2cebb8faf8bf57ac36733cdfdc02606d39f0c573dab",
    "icde-2014": "3fc7fc3c7d20a39ee548f453474615ac580ff81e2ae5c4838e0155b99562afc3",
    "icde-2015": "724dabdecae67acdabfbe23045cf0bfa87e2fef2d2f67a1cd1dd02371267b376",
    "icde-2016": "a57777bee4945ec3c80a924f027ce4f922f467d9531972788a82eb841fa35640",
    "icde-2017": "660abd09b572f591b1ce41a3b3a8685c1ca16c4bad7b18c18a710eefafcbbf0e",
    "icde-2018": "293bc04364688e746908fe09939145e0cab29f8fa4442c790e2e3628dc17e104",
    "icde-2019": "4122ddbdbed24e1e0a0f3be52bdebabbcdb24452398dd4be9ced7f443a1b378e",
    "icde-2020": "02b0376984b777fca1f28e081600a6ebac42f9c222c0abef17991a918915a983",
    "kdd-2010": "88d031d67c78ec7469a8813b46ea64af02d02474477c622423206cd15b5a3e36",
    "kdd-2011": "54f9725c1724c761feb9fce7aeb7a289c5c3a1bc3d7858494477f040449e0ade",
    "kdd-2012": "88a4b0f1e0956fbf3d546bd74ed94dadd0a5c3e26ee2765691f87cd7aa8c3872",
    "kdd-2013": "5b6afdefb06516c59d4b466c743c45db8e660f08286f1f0123d8e0a1ef387993",
    "kdd-2014": "824d632645bc93b4305219dfb2383bb004b173a61d9257abf76298f17798dbff",
    "kdd-2015": "7c0d0e5a2ad208235c1294a1f7ebf862a68b03224ab28de91b7e3e23390bab10",
    "kdd-2016": "1cfcf7e1feceaf3b102882468db61570884c4db65cc7323d6347cb2814b1c7f4",
    "kdd-2017": "1be8c80ae5dd96198f5d4b608c6df2535290d92a45eeea70b7c0e223a5f0435a",
    "kdd-2018": "a6dd8f59ac5a51371e3724d0c5fff85477dd99c154f5ac6f7e929f9f052b35be",
    "kdd-2019": "c32307be03fc110a44a87c37be525b35d5d5c9a17368f8eb29c76d1e52d836cb",
    "kdd-2020": "8260acffbb5bda41a8e9dbd976e39eadddf1bbbf68d55e79bbcab2be65433623",
    "pvldb-2010": "5ead10b0866f80d7571cfa7ae1ef29c24de95e9ae05b5d9c7c791dadcab8368f",
    "pvldb-2011": "31a148ea8f5bb6b4d6e1a775ae1eb490240fdafbee5f8c40409c45792d302ce0",
    "pvldb-2012": "4c76f32d0ffdc525e2e774e77c192284bb8e1db7f7fabbb211d824f2a817df08",
    "pvldb-2013": "16afbb18612f9c6b14400d3cf168ddb682495c27163b1794c014bdd9fc1790fa",
    "pvldb-2014": "82bd54eab9a87af2c97bf195f992c1cda902d9c5a80fa7920422d548e907ccdd",
    "pvldb-2015": "7d61378a992e1f822b40bfd1e24924d9ebb196c8d8e9eb179f5f36a90cca7aec",
    "pvldb-2016": "6c95f4c4ef1fd7fe811ed04c7fb97a654d2908b3b5e25c9ebabd05a1472b8330",
    "pvldb-2017": "ce583d44f120ccd45091fff7a7078bb322f08ffddc3a51548e57636a7384afc0",
    "pvldb-2018": "c3a5c2aae9c7b07abe2b68df66b3d434e7c025e9278e292ec71e4f6b1c9bacd9",
    "pvldb-2019": "c440dca656e6676c926a225d638110a059bf19f5cdd49ad30659dbca1ac8d231",
    "pvldb-2020": "975c6a3901b5885004265eb7699f839eaf614c5ede14fd6501cff2a8b4b72f11",
    "sigir-2010": "4151c63abe92d45de8551cebe98c95c7cf06f7b1de9f35f49973711b86fb3a57",
    "sigir-2011": "880f74ea0abd7711d5578d636ba432f3a8552fe7a70405d154c0a6b199836a4a",
    "sigir-2012": "f680f45e3ce92b3f0fd722d93cce0f29fe5add7f18f29c534122acd5f1809ab3",
    "sigir-2013": "328ece2dbb190eab54718f5a260bef407e388d78f44838b5058f261756679eb1",
    "sigir-2014": "3428fcaf7ac6c70c67da0a1e3448e628a2b260b95ef7e7650702e827e2f6f9c0",
    "sigir-2015": "3a18ca550a36e43aad03dfbf03d00542320f019bda1a8b68d675d3667d1215e8",
    "sigir-2016": "3d4f3e836531c811cb8c323d2d6d6c9600340d014c60ccc989020b808eecef3a",
    "sigir-2017": "7b08f2d6b95a88615dbe1ccc758b267b9eca36c3cdc68d1130944a19ad8aec56",
    "sigir-2018": "cbccdac7cb723c4d0b51e8e69403ec47eaeec8183f77f6cb85289469a86a0c28",
    "sigir-2019": "9f88b7a38049e28c422683356aeb5d8d136b8fbe055a7d4c96098bef84fd03d1",
    "sigir-2020": "999bfb0a086f7f3c92d5ba1cfab3a131453eec4fcee7d3e307e4cf351d17ed28",
    "sigmod-2010": "1cfbd417fbb6864804761343da48b7adc550ea903c65469543a38ee097613918",
    "sigmod-2011": "b1938e614394cb2a76107e0a064ca83646cdcaf5ecbeae40158478344e52ef36",
    "sigmod-2012": "bb2dba201cc587c672159a2435fa698884b6cf183202ee45860aa910b55ad20e",
    "sigmod-2013": "292991ceea5c364ff987cc19ec9d5b56b71bfcbf6e696aa9017deaacaf55d318",
    "sigmod-2014": "2f9b7e8cde4a2c666cc894712a69c47c8aa03f2f1ee10982f4b05f68f0764c02",
    "sigmod-2015": "d457436c99539db33d08b5f02e767981479a3763ee80bbce4d1c0c687407e0cc",
    "sigmod-2016": "001e3783c484eace3eae2cd0856df5feb2d2ebfa5d73eab595983457faae2140",
    "sigmod-2017": "b36782c74264e05c1dca279c411acca8ccdf292c566c304f1ba01e78b01911c8",
    "sigmod-2018": "0a060efd086de30a5fa1b5fbc1f42368b2da3c09b32532b6f872668d8dd71bda",
    "sigmod-2019": "efb253036abae8ad320ace31a079d16eb2f1133d4cfbcf63ff68c4e0e2799b8e",
    "sigmod-2020": "482a8e314fc30993cd4afe0e5d53dcf3c83d90434c3ee3d2f2a99d5909b5b437",
}
_PAPERS = ("Conference and Workshop Papers", "Journal Articles")


def _read_dblp(*paths: Path) -> Events:
    rows, skipped = [], 0
    for path in paths:
        venue, year = path.stem.split("-")
        for hit in json.loads(path.read_bytes())["result"]["hits"]["hit"]:
            paper = hit["info"]
            if paper["type"] not in _PAPERS or "authors" not in paper:
                skipped += 1
                continue
            authors = paper["authors"]["author"]
            for author in [authors] if isinstance(authors, dict) else authors:
                rows.append(
                    (author["@pid"], html.unescape(author["text"]), venue.upper(), int(year))
                )
    table = pd.DataFrame(rows, columns=["person", "source", "target", "time"])
    table = table.sort_values("time", kind="stable")
    table["source"] = table.groupby("person")["source"].transform("last")
    notes = [
        f"Skipped {count_of(skipped, 'entry', 'entries')}: editorships, and items with no author.",
        "An author with several spellings has the latest. DBLP numbers namesakes, as in 0001.",
        "A PVLDB paper counts in the year of its conference, not of its printing.",
    ]
    return Events(table, source_name="author", target_name="venue", report=Report(notes))


def _read_ml_conferences(path: Path) -> Events:
    table = pd.read_csv(path).rename(
        columns={"Author": "source", "Title": "target", "Year": "time"}
    )
    kept = table.dropna(subset="source").drop_duplicates(["source", "target"])
    note = f"Skipped {count_of(len(table) - len(kept), 'row')} with no author, or a repeated one."
    return Events(kept, source_name="author", target_name="paper", report=Report([note]))


DATASETS = [
    Dataset(
        name="dblp",
        title="DBLP: six data venues, 2010–2020",
        kind="events",
        citation="The dblp computer science bibliography, dblp.org",
        terms="Not stated for this copy",
        files=tuple(
            RemoteFile(f"dblp_6venues/{name}.json", sha256, f"{_DBLP_LOCATION}/{name}.json")
            for name, sha256 in _DBLP_HASHES.items()
        ),
        read=_read_dblp,
    ),
    Dataset(
        name="ml-conferences",
        title="NIPS, ICML and ICLR papers",
        kind="events",
        citation="Marten Lienen, icml-nips-iclr-dataset",
        terms="Not stated",
        files=(
            RemoteFile(
                "nips_icml_iclr/papers.csv",
                "e38c1a0047705752f3b515fa3bc9bd29724d5a2bb827bd845f5d44b53bbcc81e",
                "martenlienen/icml-nips-iclr-dataset/9752e177fd5a47f3ff9bf09efb9ddfd899e53b31/"
                "papers.csv",
            ),
        ),
        read=_read_ml_conferences,
    ),
]
