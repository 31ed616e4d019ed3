from spml_explore.app import OverTimePanel
from tests.app.driver import Driver

MARKUP = "<img src=x onerror=alert(1)>"


def test_it_opens_on_the_planted_change():
    driver = Driver(OverTimePanel())
    assert "Databases A led at the start, but has trailed since 2013" in driver.sentence
    assert "▼ Databases A" in driver.markup("movers")
    assert "In 2012, closest to Author 1 is Databases" in driver.send("seek", position=7).sentence
    assert {name["x"] for name in driver.figure("bumps")["layout"]["annotations"]} == {7}
    driver.assert_python_matches()


def test_your_own_file_with_ambiguous_dates_gaps_and_a_name_on_both_sides(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"a;{MARKUP};01/02/2024", "b;a;01/02/2024", "a;=1+1;01/05/2024", "b;=1+1;01/05/2024"]
    (tmp_path / "sales.csv").write_text("\n".join(["Customer;Product;Date", *rows]))
    driver = Driver(OverTimePanel(events="file")).upload("file", "sales.csv")
    assert "day or the month first" in driver.sentence
    driver.set(dayfirst=True, period="month", side="target")
    assert "In 2024-05, closest to a is =1+1" in driver.sentence
    assert MARKUP not in driver.markup("movers") + str(driver.figure("bumps")["layout"])
    assert "'=1+1" in driver.download("proximity-over-time.csv").decode()
    driver.assert_python_matches()
    assert "Try a longer window" in driver.send("seek", position=1).sentence
    driver.set(query="a (Product)", side="source", aggregation="global").assert_python_matches()
    assert "closest to a is b" in driver.sentence
    assert "Nothing is ranked" in driver.set(side="target", aggregation="window").sentence


def test_a_pair_of_dblp_venues_can_be_followed(data_folder):
    driver = Driver(OverTimePanel(events="dblp", query="PVLDB", follow="KDD"))
    assert driver.parts["card:trail"]["title"] == "KDD as seen from PVLDB"
    driver.set(period="5").assert_python_matches()
    assert driver.parts["state"]["length"] == 3
