// Swap an explorer's picture and text as its controls move. markup.py writes what this reads.
"use strict";

function play(explorer) {
  const data = JSON.parse(explorer.querySelector("script").textContent);
  const frames = data.frames.map(([setting, source, text]) => ({ setting, source, text }));
  const controls = [...explorer.querySelectorAll("input, select")];
  const picture = explorer.querySelector("img");
  const status = explorer.querySelector("[role=status]");
  const loads = new Map();
  let current;

  const isMenu = (i) => controls[i].tagName === "SELECT";
  const gaps = (frame) => frame.setting.map((at, i) => Math.abs(at - controls[i].value));

  function load({ source }) {
    if (!loads.has(source)) {
      const image = Object.assign(new Image(), { src: source });
      loads.set(source, new Promise((resolve) => {
        image.onload = () => resolve(image);
        image.onerror = () => { loads.delete(source); resolve(null); };
      }));
    }
    return loads.get(source);
  }

  // Fetch what one move of one control could ask for.
  function loadAhead() {
    frames.filter((frame) => gaps(frame).filter(Boolean).length <= 1).forEach(load);
  }

  // Menus decide how far the sliders go, and a slider that meets another pushes it along.
  function settle(moved) {
    const offered = frames.filter((frame) => gaps(frame).every((gap, i) => !gap || !isMenu(i)));
    const cost = (frame) => gaps(frame).reduce((sum, gap, i) => sum + gap * (i === moved ? 1e3 : 1), 0);
    current = offered.reduce((best, frame) => (cost(frame) < cost(best) ? frame : best));
    current.setting.forEach((at, i) => {
      if (isMenu(i)) return;
      controls[i].max = Math.max(...offered.map((frame) => frame.setting[i]));
      controls[i].value = at;
      controls[i].setAttribute("aria-valuetext", data.names[i][at]);
      controls[i].nextElementSibling.textContent = data.names[i][at];
    });
  }

  async function show(moved) {
    settle(moved);
    const frame = current;
    explorer.setAttribute("aria-busy", "true");
    const image = await load(frame);
    if (frame !== current) return; // a later move has overtaken this one
    if (image) picture.src = frame.source;
    status.textContent = image ? frame.text
      : "This picture did not load, so the one above is out of date. Move a control to try again.";
    explorer.removeAttribute("aria-busy");
    loadAhead();
  }

  controls.forEach((control, i) => control.addEventListener("input", () => show(i)));
  explorer.addEventListener("pointerenter", loadAhead);
  explorer.addEventListener("focusin", loadAhead);
  // Slides and sites have uses of their own for the arrow keys.
  explorer.addEventListener("keydown", (event) => event.stopPropagation());
  settle();
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorer").forEach(play));
