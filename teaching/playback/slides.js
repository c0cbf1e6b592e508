// Start reveal.js, and make the explorers work for a presenter.
"use strict";

const explorers = [...document.querySelectorAll(".explorer")];

// reveal.js ignores keys while a control has the focus, so any key that is not the control's ends it.
document.addEventListener("keydown", (event) => {
  if (event.target.closest(".explorer") && !CONTROL_KEYS.test(event.key)) event.target.blur();
}, true);

// The speaker's view holds copies of this page in frames. Each copy talks to the projector's
// page, which passes a move on to the others. Messages work from a file as well as from a server.
const projector = window.parent === window ? null : window.parent.opener;
const listeners = new Set(projector ? [projector] : []);
const lastMoves = new Map();
const send = (to, message) => to.postMessage(JSON.stringify({ namespace: "explorers", ...message }), "*");

function spread(move, from) {
  lastMoves.set(move.index, move);
  listeners.forEach((each) => each !== from && send(each, { move }));
}

explorers.forEach((explorer, index) => {
  explorer.addEventListener("moved", (event) => spread({ index, setting: event.detail }));
});

window.addEventListener("message", ({ source, data }) => {
  const isOurs = source && (source === projector || source.parent.opener === window);
  if (!isOurs || !String(data).startsWith('{"namespace":"explorers"')) return;
  const { move } = JSON.parse(data);
  if (move) {
    explorers[move.index].dispatchEvent(new CustomEvent("follow", { detail: move.setting }));
    spread(move, source);
  } else { // a copy has just opened
    listeners.add(source);
    lastMoves.forEach((each) => send(source, { move: each }));
  }
});
window.addEventListener("load", () => projector && send(projector, {}));

Reveal.initialize({
  width: 1280, height: 720, margin: 0.06, center: false, display: "flex", controls: true,
  controlsTutorial: false,
  hash: true, slideNumber: true, transition: "none", plugins: [RevealNotes],
});
