def test_compare_pick_type_and_upload(app, data_folder, tmp_path):
    app.open("molecules", set="mutag", depth=10, classifier="svm")
    assert "92.0% of 188" in app.sentence
    assert app.card("roc").locator(".legendtext").count() == 3

    before = app.card("pair").inner_text()
    app.click_point("map", 5)
    assert app.card("pair").inner_text() != before
    app.card("nearest").locator("tbody tr").nth(2).click()
    name = app.settle().card("nearest").locator("tr.marked div").first.inner_text()
    assert name in app.card("pair").locator("figcaption").last.inner_text()

    app.view("Why alike").set("molecule", "[O-][N+](=O)c1ccc2ccccc2c1")
    assert "the nearest is 1.00 alike" in app.sentence
    assert app.card("pair").locator("svg").count() == 2
    assert "not valid SMILES" in app.set("molecule", "C1CC").error

    rows = [f"<img src=x onerror=alert({n})>,{'C' * n}{'ON'[n % 2]},{n % 2}" for n in range(1, 13)]
    (tmp_path / "mine.csv").write_text("\n".join(["name,smiles,active", *rows]))
    app.view("Kernels").set("set", "file").set("file", tmp_path / "mine.csv")
    assert "of 12 held-out" in app.sentence
    assert "<img src=x" in app.card("nearest").inner_text()
    assert app.problems == []
