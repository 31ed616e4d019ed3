import { h } from "./dom.js";
import { createFigure } from "./figure.js";

function createCard({ name, title, note, picks }, controls, send, loadPlotly) {
  const pick = (value) => picks && value != null && send({ type: "pick", name: picks, value });
  const pickRow = ({ target }) => pick(target.closest("[data-pick]")?.dataset.pick);
  const heading = h("h3", {}, title);
  const caption = h("p.spml-note", {}, note);
  const text = h("div.spml-text", { onclick: pickRow, onkeydown: (event) => event.key === "Enter" && pickRow(event) });
  const figure = createFigure(loadPlotly, pick);
  const own = controls.filter((control) => control.card === name);
  const forms = own.filter((control) => control.kind === "form").map((control) => control.element);
  const inline = own.filter((control) => control.kind !== "form").map((control) => control.element);
  const element = h("section.spml-card", { "data-card": name, style: `--area: ${name}` },
    h("header", {}, heading, inline), caption, forms, h("div.spml-content", {}, text, figure.element),
  );
  let last = null;

  function show(content, revision) {
    if (content === last) return;
    last = content;
    heading.textContent = content.title;
    caption.textContent = content.note;
    figure.element.hidden = !content.figure;
    // The kernel has escaped every user's text in this markup.
    text.innerHTML = content.html ?? "";
    text.classList.toggle("spml-plain", Boolean(content.plain));
    return content.figure && figure.show(content.figure, revision);
  }
  return { name, element, show, dispose: figure.dispose };
}

const cellsOf = (row) => row.trim().split(/\s+/);

function shareOfWidth({ grid, columns }, name) {
  const cells = grid.map(cellsOf).find((row) => row.includes(name));
  const width = (isCounted) => cells.reduce((sum, cell, at) => sum + isCounted(cell) * (columns[at] ?? 1), 0);
  return width((cell) => cell === name) / width(() => true);
}

// The cards of one view.
export function createBoard(view, controls, send, loadPlotly) {
  const cards = view.cards.map((card) => createCard(card, controls, send, loadPlotly));
  const tracks = (sizes, count) =>
    (sizes.length ? sizes : Array(count).fill(1)).map((size) => `minmax(0, ${size}fr)`).join(" ");
  const element = h("div.spml-board", {}, cards.map((card) => card.element));
  element.style.setProperty("--areas", view.grid.map((row) => `"${row}"`).join(" "));
  element.style.setProperty("--columns", tracks(view.columns, cellsOf(view.grid[0]).length));
  element.style.setProperty("--rows", tracks(view.rows, view.grid.length));

  cards.forEach((card) => card.element.classList.toggle("spml-wide", shareOfWidth(view, card.name) > 0.4));

  async function show(parts) {
    for (const card of cards) {
      const content = parts[`card:${card.name}`];
      if (content?.view === view.name) await card.show(content, parts.state.run);
    }
  }
  return { view, element, show, dispose: () => cards.forEach((card) => card.dispose()) };
}
