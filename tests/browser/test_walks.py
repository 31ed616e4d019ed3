def test_searching_clicking_stepping_and_your_own_file(app, tmp_path):
    app.open("walks")
    assert "Closest to Valjean is Marius" in app.sentence
    app.set("node", "javert")
    assert "Closest to Javert is Valjean" in app.sentence
    app.click_point("graph", 0)
    assert "Closest to Napoleon is Myriel" in app.sentence
    app.press("Reset").press("Step")
    assert "After 1 step" in app.sentence

    app.press("Image search")
    assert app.card("ranking").locator("svg").count() == 21
    app.card("ranking").locator("figure").nth(1).click()
    assert "Closest to Image 384" in app.settle().sentence

    links = tmp_path / "links.csv"
    links.write_text("source,target\nhub,<img src=x onerror=alert(1)>\nhub,b\nb,c\nhub,d\n")
    app.set("network", "file").set("links_file", str(links))
    assert "<img src=x" in app.card("ranking").inner_text()
    assert app.download("proximity.csv").count(b"\n") == 5
    assert app.problems == []
