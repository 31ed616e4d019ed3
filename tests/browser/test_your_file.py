from tests.data.company import FORMULA, MARKUP, write_company


def test_from_two_files_to_the_report(app, tmp_path):
    links, people = write_company(tmp_path)
    app.open("links", network="file", view="columns", splits=1)

    # More than a websocket message holds, and then a small file with no refresh.
    large = tmp_path / "large.csv"
    large.write_text("source,target,note\n" + f"a,b,{'x' * 995}\n" * 12_000)
    app.set("links_file", large)
    assert "Merged 11,999 repeated links" in app.card("report").inner_text()
    app.set("links_file", links).set("nodes_file", people)
    assert app.sentence.startswith("team explains links best: alike attract")
    assert MARKUP in app.card("preview").inner_text()

    answer = app.sentence
    (tmp_path / "header.csv").write_text("source,target\n")
    app.set("links_file", tmp_path / "header.csv")
    assert "header.csv has a header but no rows" in app.error
    assert app.sentence == answer

    role = app.card("columns").get_by_label("team", exact=True)
    role.select_option("ignore")
    assert "no better than shuffled" in app.settle().sentence
    role.select_option(label="category (guessed)")
    assert app.settle().sentence == answer

    embedding = app.download("embedding.csv").decode()
    assert f"\n'{FORMULA}," in embedding
    (tmp_path / "report.html").write_bytes(app.download("report.html"))

    app.page.goto((tmp_path / "report.html").as_uri())
    assert "“team” explains links best" in app.page.locator(".headline").inner_text()
    figures = app.page.locator("[data-figure]")
    assert figures.count() == figures.filter(has=app.page.locator(".main-svg")).count() == 4
    assert f"{MARKUP} age" in app.page.locator("table").first.inner_text()
    assert app.page.locator("img").count() == 0
