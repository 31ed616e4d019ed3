import { h, icon } from "./dom.js";

const button = (label, name, onclick) => h("button.spml-round", { "aria-label": label, title: label, onclick }, icon(name));

export function createTransport(send) {
  const play = button("Play", "play", () => send({ type: "play" }));
  const pause = button("Pause", "pause", () => send({ type: "pause" }));
  [play, pause].forEach((each) => each.classList.add("spml-primary"));
  let isDragging = false;
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": "Replay",
    oninput: () => send({ type: "seek", position: Number(slider.value) }),
    onpointerdown: () => (isDragging = true),
    onpointerup: () => (isDragging = false),
    onpointercancel: () => (isDragging = false),
  });
  const step = h("span.spml-step");
  const element = h("div.spml-transport", {},
    button("Reset", "reset", () => send({ type: "seek", position: 0 })),
    play, pause,
    button("Step", "step", () => send({ type: "step" })),
    slider, step,
  );

  function show({ playing, position, length }, caption, mayMove) {
    const hadFocus = [play, pause].includes(document.activeElement);
    [play.hidden, pause.hidden] = [playing, !playing];
    if (hadFocus) (playing ? pause : play).focus();
    slider.max = Math.max(length - 1, 1);
    if (mayMove && !isDragging) slider.value = position;
    slider.style.setProperty("--filled", `${(100 * slider.value) / slider.max}%`);
    step.textContent = caption || `Step ${position}`;
  }
  return { element, show };
}

export function createProgress(send) {
  const text = h("span");
  const bar = h("progress", { "aria-label": "Progress" });
  const stop = h("button.spml-quiet", { onclick: () => send({ type: "stop" }) }, "Stop");
  const resume = h("button.spml-quiet", { onclick: () => send({ type: "play" }) }, "Run again");
  const element = h("div.spml-progress", { hidden: true }, text, bar, stop, resume);

  function show({ busy, stale, stopped, progress }, hasTransport) {
    const [doing, fraction] = progress ?? ["Working", null];
    element.hidden = !(stopped || progress || (busy && (stale || !hasTransport)));
    text.textContent = stopped ? "Stopped." : `${doing}…`;
    [bar.hidden, stop.hidden, resume.hidden] = [stopped, stopped, !stopped];
    if (fraction === null) bar.removeAttribute("value");
    else bar.value = fraction;
  }
  return { element, show };
}
