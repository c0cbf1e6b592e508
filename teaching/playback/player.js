// Swap an explorer's picture and text as its controls move. markup.py writes what this reads.
// An explorer fires "moved" with its new setting, and follows a "follow" event that carries one.
"use strict";

const CONTROL_KEYS = /^(Arrow.*|Home|End|Tab|Enter|Shift|Alt)$/;

function play(explorer) {
  const data = JSON.parse(explorer.querySelector("script").textContent);
  const { dials } = data;
  const frames = data.frames.map(([setting, wide, narrow, text]) => ({ setting, wide, narrow, text }));
  const controls = [...explorer.querySelectorAll("input, select")];
  const picture = explorer.querySelector("img");
  const forPhones = explorer.querySelector("source");
  const status = explorer.querySelector("[role=status]");
  const loads = new Map();
  let current;

  const isMenu = (i) => controls[i].tagName === "SELECT";
  const gaps = (frame, setting) => frame.setting.map((at, i) => Math.abs(at - setting[i]));
  const least = (items, cost) => items.reduce((best, each) => (cost(each) < cost(best) ? each : best));

  function load(frame) {
    const source = forPhones && matchMedia(forPhones.media).matches ? frame.narrow : frame.wide;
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
    frames.filter((frame) => gaps(frame, current.setting).filter(Boolean).length <= 1).forEach(load);
  }

  // Menus decide how far the sliders go, and a slider that meets another pushes it along.
  function settle(setting, moved) {
    const offered = frames.filter((frame) => gaps(frame, setting).every((gap, i) => !gap || !isMenu(i)));
    const cost = (frame) => gaps(frame, setting).reduce((sum, gap, i) => sum + gap * (i === moved ? 1e3 : 1), 0);
    current = least(offered, cost);
    current.setting.forEach((at, i) => {
      if (!isMenu(i)) {
        controls[i].max = Math.max(...offered.map((frame) => frame.setting[i]));
        controls[i].setAttribute("aria-valuetext", dials[i].names[at]);
        controls[i].nextElementSibling.textContent = dials[i].names[at];
      }
      controls[i].value = at;
    });
  }

  async function show(setting, moved) {
    settle(setting, moved);
    const frame = current;
    explorer.setAttribute("aria-busy", "true");
    const image = await load(frame);
    if (frame !== current) return; // a later move has overtaken this one
    if (image) picture.src = frame.wide;
    if (image && forPhones) forPhones.srcset = frame.narrow;
    status.textContent = image ? frame.text
      : "This picture did not load, so the one above is out of date. Move a control to try again.";
    explorer.removeAttribute("aria-busy");
    loadAhead();
  }

  controls.forEach((control, i) => control.addEventListener("input", () => {
    show(current.setting.map((at, j) => (j === i ? Number(control.value) : at)), i);
    explorer.dispatchEvent(new CustomEvent("moved", { detail: current.setting }));
  }));
  explorer.addEventListener("follow", (event) => show(event.detail));
  explorer.addEventListener("pointerenter", loadAhead);
  explorer.addEventListener("focusin", loadAhead);
  explorer.addEventListener("keydown", (event) => {
    // Slides and sites have uses of their own for the arrow keys.
    if (CONTROL_KEYS.test(event.key)) event.stopPropagation();
  });
  settle(dials.map((dial) => dial.start));
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".explorer").forEach(play));
