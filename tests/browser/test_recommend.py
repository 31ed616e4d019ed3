def test_pick_titles_ask_why_and_move_a_slider(app):
    app.open("recommend").set("titles", "Western 4").set("titles", "Western 9")
    assert app.sentence.startswith("For those titles, try Western")
    row = app.card("recommended").locator("tbody tr").nth(2)
    title = row.get_attribute("data-pick")
    row.click()
    assert f"Why {title}?" in app.settle().card("reasons").inner_text()

    before = app.sentence
    assert app.set("hub_damping", 1).sentence != before
    assert b"Local popularity" in app.download("evaluation.csv")
