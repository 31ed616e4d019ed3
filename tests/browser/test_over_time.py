def test_playing_following_and_your_own_file(app, tmp_path):
    app.open("over-time")
    assert "has trailed since 2013" in app.sentence
    app.card("movers").get_by_text("Databases A").click()
    assert "Databases A as seen from Author 1" in app.settle().card("trail").inner_text()
    app.press("Reset").press("Play", wait=False)
    app.page.get_by_text("Ranking in 2007").wait_for()
    app.press("Pause").view("Centrality")
    assert "In 2020, the most central is Learning A" in app.sentence

    sales = tmp_path / "sales.csv"
    sales.write_text("who;what;year\na;<img src=x onerror=alert(1)>;2020\na;tea;2021\nb;tea;2021\n")
    app.set("events", "file").set("file", str(sales)).set("side", "target")
    assert "the most central is tea" in app.sentence
    assert "<img src=x onerror=alert(1)> led at the start" in app.sentence
    assert app.problems == []
