// Clicks and keys anywhere in the page. Gradio redraws its components, so nothing is bound to an element of theirs.
import { openMenu } from "./chips.js";
import { call, copy, dialog, send, telling } from "./common.js";
import "./entry.js";
import "./upload.js";

async function showPassage(id) {
  const { html } = await call(`/page/passages/${id}`);
  const box = document.querySelector("dialog.reading") ?? dialog("Passage", "");
  box.classList.add("reading");
  box.lastChild.innerHTML = html;
  box.querySelector(".close").focus();
  return box;
}

async function noted(change, id, draft = "") {
  await change;
  Object.assign((await showPassage(id)).querySelector("textarea"), { value: draft }).focus();
  send(document.querySelector("#notes .view"), "click");
}

function showSource(link) {
  const fold = document.getElementById(link.hash.slice(1));
  fold.open = true;
  fold.firstChild.focus();
  (fold.querySelector(".match, mark") ?? fold).scrollIntoView({ block: "center" });
}

const CLICKS = {
  "[data-ask]": ({ dataset }) => document.getElementById("question").submit(dataset.ask),
  "[data-action]": (it) => (!it.dataset.confirm || confirm(it.dataset.confirm)) && send(it, "click", it.dataset),
  "[data-copy]": ({ dataset }) => copy(dataset.copy),
  "[data-passage]": async ({ dataset }) => {
    (await showPassage(dataset.passage)).querySelector(".here").scrollIntoView({ block: "nearest" });
  },
  "[data-unnote]": ({ dataset }) => {
    const form = document.querySelector("[data-note]");
    return noted(call(`/v1/notes/${dataset.unnote}`, undefined, "DELETE"), form.dataset.note, form.elements.text.value);
  },
  "a.citation": showSource,
  ".formula": openMenu,
};

document.addEventListener("click", (event) => {
  for (const [selector, handle] of Object.entries(CLICKS)) {
    const element = event.target.closest?.(selector);
    if (element) return event.preventDefault(), telling(() => handle(element));
  }
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches?.(".formula") && ["Enter", " "].includes(event.key)) event.preventDefault(), openMenu(event.target);
});

document.addEventListener("submit", (event) => {
  const id = event.target.dataset.note;
  if (!id) return;
  event.preventDefault();
  telling(() => noted(call("/v1/notes", { passage_id: id, text: event.target.elements.text.value }), id));
});

document.addEventListener("entered", ({ target }) => {
  if (target.id === "problem") document.querySelector("#line .typing").focus();
  if (target.id !== "question") return;
  target.querySelector(".typing").focus({ preventScroll: true });
  // The start of the answer stays in view as it grows, until the user does something else.
  const latest = document.getElementById("latest");
  const follow = new MutationObserver(() => latest.scrollIntoView({ block: "start" }));
  follow.observe(latest, { childList: true, subtree: true });
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, () => follow.disconnect(), { once: true, capture: true });
});
