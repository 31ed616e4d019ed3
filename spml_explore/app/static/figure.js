import { h, isDark } from "./dom.js";

// plotly.js is 4.7 MB, so the first figure of a page asks the kernel for it and all share it.
export function plotlyLoader(model) {
  let arrive;
  model.on("msg:custom", async (message, buffers) => {
    if (message.type !== "plotly") return;
    const script = new Blob([buffers[0]]).stream().pipeThrough(new DecompressionStream("gzip"));
    const response = new Response(script, { headers: { "Content-Type": "text/javascript" } });
    const url = URL.createObjectURL(await response.blob());
    await import(url);
    URL.revokeObjectURL(url);
    arrive(globalThis.Plotly);
  });
  return () =>
    (globalThis.spmlPlotly ??= new Promise((resolve) => {
      arrive = resolve;
      model.send({ type: "plotly" });
    }));
}

const CONFIG = { displayModeBar: false, showTips: false };

function matchTheme(template) {
  if (isDark()) template.layout.font.color = "#c4cad4";
  // Cells are translucent, which misleads plotly's own choice of a contrasting colour.
  template.data = { heatmap: [{ textfont: { color: isDark() ? "#f2f4f7" : "#10151c" } }] };
}

export function createFigure(loadPlotly, pick) {
  const element = h("div.spml-figure");
  let latest = null;
  let size = "";
  let drawing = Promise.resolve();

  async function paint() {
    const Plotly = await loadPlotly();
    const { clientWidth: width, clientHeight: height } = element;
    size = `${width} ${height}`;
    if (!latest || !width || !height) return;
    const { data, layout } = JSON.parse(latest.figure);
    matchTheme(layout.template);
    const isNew = !element.on;
    await Plotly.react(element, data, { ...layout, width, height, uirevision: latest.revision }, CONFIG);
    if (!isNew) return;
    element.on("plotly_click", ({ points }) => pick([points[0].customdata].flat()[0]));
    // A first drawing is slow, so let the browser show it before the next begins.
    await new Promise((resume) => setTimeout(resume));
  }

  const redraw = () => (drawing = drawing.then(paint).catch(console.error));
  const resizes = new ResizeObserver(() => {
    if (latest && size !== `${element.clientWidth} ${element.clientHeight}`) redraw();
  });
  // JupyterLab hides its whole page for a frame while the theme changes.
  const themes = new MutationObserver(() => requestAnimationFrame(() => setTimeout(redraw)));
  resizes.observe(element);
  themes.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });

  return {
    element,
    // A zoom lasts as long as the revision does.
    show(figure, revision) {
      latest = { figure, revision };
      return redraw();
    },
    dispose() {
      latest = null;
      resizes.disconnect();
      themes.disconnect();
      drawing.then(() => element.on && globalThis.Plotly.purge(element));
    },
  };
}
