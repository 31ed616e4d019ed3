def drawn_links(app, card, name):
    return (
        app.card(card)
        .locator(".spml-figure")
        .evaluate(
            "(plot, name) => plot._fullData.find((t) => t.name === name)?.x?.length / 3 || 0",
            name,
        )
    )


def test_the_scramble_is_undone_and_can_be_replayed_and_inspected(app):
    app.open()
    assert app.sentence.endswith("0 of 100 links wrong.")
    assert (drawn_links(app, "recovered", "right"), drawn_links(app, "recovered", "wrong")) == (
        100,
        0,
    )
    assert app.page.evaluate("document.querySelector('.spml-dashboard').scrollHeight") <= 800

    app.press("Reset")
    scrambled = drawn_links(app, "implied", "wrong")
    assert f"plain distance has {scrambled} of 100 links wrong" in app.sentence
    app.press("Step")
    assert app.sentence.startswith(f"After 1 cut: {drawn_links(app, 'recovered', 'wrong')} of 100")
    app.page.get_by_label("Replay").fill("3")
    assert app.settle().sentence.startswith("After 3 cuts")

    app.click_point("true", 7)
    assert app.control("node").input_value() == "Point 7"
    assert "Point 7: neighbours" in app.card("recovered").inner_text()
    assert app.set("node", "point 31").control("node").input_value() == "Point 31"

    app.press("Stochastic", wait=False)
    app.page.wait_for_function(
        "/^After .* steps/.test(document.querySelector('.spml-sentence').innerText)"
    )
    paused_on = app.press("Pause").sentence
    app.page.wait_for_timeout(500)
    assert app.sentence == paused_on
    assert f": {drawn_links(app, 'recovered', 'wrong')} of 100" in paused_on

    app.set("solver", "exact").set("noise", 0.03)
    assert "Noise moved each point" in app.sentence
    app.press("Copy as Python")
    assert "noise=0.03" in app.page.get_by_role("dialog").inner_text()
