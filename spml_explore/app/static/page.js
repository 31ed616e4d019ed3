import { createActions } from "./actions.js";
import { createBoard } from "./board.js";
import { createControl } from "./controls.js";
import { h, isVoila, tabList } from "./dom.js";
import { plotlyLoader } from "./figure.js";
import { createProgress, createTransport } from "./transport.js";

function createSideColumn(outline, controls, send) {
  const side = controls.filter((control) => !control.card);
  const folded = side.filter((control) => control.folded).map((control) => control.element);
  const more = h("details", {}, h("summary", {}, "More settings"), folded);
  const presets = outline.presets.map(({ label, point }, index) =>
    h("button.spml-chip", { title: point, onclick: () => send({ type: "preset", index }) }, label),
  );
  const element = h("aside", { "aria-label": "Settings" },
    side.filter((control) => !control.folded).map((control) => control.element),
    more,
    h("div.spml-presets", { role: "group", "aria-label": "Presets" }, h("h3", {}, "Try"), h("div.spml-chips", {}, presets)),
  );
  return { element, tidy: () => (more.hidden = folded.every((each) => each.hidden)) };
}

// The address bar always holds a link to what is on screen.
function keepAddress(query) {
  const theme = new URLSearchParams(location.search).get("theme");
  const search = `?${query}${theme ? `&theme=${encodeURIComponent(theme)}` : ""}`;
  if (search !== location.search) history.replaceState(null, "", search);
}

function createPage(root, outline, send, loadPlotly) {
  const controls = outline.controls.map((each) => createControl(each, send, outline.uploadLimit));
  const side = createSideColumn(outline, controls, send);
  const actions = createActions(outline, send);
  const transport = createTransport(send);
  const progress = createProgress(send);
  const entries = outline.views.map(({ name, label }) => [name, label]);
  const views = tabList("Views", entries, (value) => send({ type: "set", name: "view", value }));
  views.element.hidden = entries.length < 2;
  const words = h("span");
  const sentence = h("p.spml-sentence", { role: "status" }, words);
  const problem = h("span");
  const dismiss = h("button", { "aria-label": "Dismiss", onclick: () => send({ type: "error", message: "" }) }, "×");
  const error = h("div.spml-error", { role: "alert", hidden: true }, problem, dismiss);
  const toolbar = h("div.spml-toolbar", {}, views.element, transport.element);
  const main = h("main", {}, error, sentence, toolbar, progress.element);
  root.replaceChildren(h("header", {}, h("h2", {}, outline.question), actions.element), side.element, main);
  let board = null;

  function showControls(parts, changed, isHeard) {
    const { values, view } = parts.settings;
    for (const control of controls) {
      const offered = changed[`matches:${control.name}`] ?? changed[`offer:${control.name}`];
      if (offered) control.offer(offered);
      if (!isHeard) continue;
      control.element.hidden = !(control.name in values);
      if (control.name in values) control.show(values[control.name]);
    }
    side.tidy();
    views.select(view);
  }

  function show(parts, changed, isHeard) {
    const { state, settings } = parts;
    if (board?.view.name !== settings.view) {
      board?.dispose();
      board?.element.remove();
      board = createBoard(outline.views.find(({ name }) => name === settings.view), controls, send, loadPlotly);
      main.append(board.element);
    }
    showControls(parts, changed, isHeard);
    actions.show(parts);
    transport.element.hidden = !board.view.transport || state.waiting;
    toolbar.hidden = transport.element.hidden && views.element.hidden;
    transport.show(state, parts.step, isHeard);
    progress.show(state, Boolean(board.view.transport));
    error.hidden = !state.error;
    problem.textContent = state.error;
    // A screen reader would never catch up with Play.
    sentence.setAttribute("aria-busy", state.playing);
    if (changed.sentence) words.innerHTML = parts.sentence.html;
    root.classList.toggle("spml-stale", state.stale);
    if (isVoila() && root.closest(".spml-dashboard")) keepAddress(parts.link.query);
    return board.show(parts);
  }
  return { show, receive: actions.receive, dispose: () => board?.dispose() };
}

export default () => {
  let loadPlotly;
  let count = 0;

  function render({ model, el }) {
    const root = h("div.spml.spml-page", { "data-state": "busy" });
    el.classList.add("spml-frame");
    el.append(root);
    const parts = {};
    let page = null;

    function send(event, buffers) {
      root.dataset.state = "busy";
      model.send({ ...event, count: ++count }, undefined, buffers);
    }

    model.on("msg:custom", async (message, buffers) => {
      if (message.type !== "parts") return page?.receive(message, buffers);
      try {
        Object.assign(parts, message.parts);
        if (!parts.outline) return;
        page ??= createPage(root, parts.outline, send, loadPlotly);
        await page.show(parts, message.parts, parts.heard === count);
        root.dataset.state = parts.state.busy || parts.heard !== count ? "busy" : "idle";
      } finally {
        model.send({ type: "drawn" });
      }
    });
    send({ type: "hello" });
    loadPlotly();
    return () => page?.dispose();
  }

  return { initialize: ({ model }) => void (loadPlotly = plotlyLoader(model)), render };
};
