def test_pick_step_and_change_topic(app, tmp_path):
    app.open("influence")
    assert app.sentence.startswith("Influencer")
    app.card("ranking").get_by_text("Celebrity 3").click()
    assert "Celebrity 3 is" in app.settle().sentence
    assert "Celebrity 3" in app.card("followers").inner_text()
    assert app.press("Reset").press("Step").sentence.startswith("After 2 iterations")

    app.view("Topics")
    app.card("words").get_by_text("rocket").click()
    assert "rocket" in app.settle().sentence and "Topic leader" in app.sentence

    shares = tmp_path / "shares.csv"
    markup = "<img src=x onerror=alert(1)>"
    shares.write_text(f"from,to,weight\na,{markup},.5\na,c,.2\n{markup},c,.6\n")
    app.view("Influence and passivity").set("log", "file").set("shares_file", shares)
    assert app.sentence.startswith(f"{markup} has the most influence, 64.9%")
