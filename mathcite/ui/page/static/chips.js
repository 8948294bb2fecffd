// The menu of what can be done with a formula.
import { call, copy, dialog, floating, made, send, sentence, tell, telling } from "./common.js";

const CARD = `<h2>Keep as a card</h2><form><input name="name" aria-label="The card’s name" placeholder="Its name" required
maxlength="100"> <button class="solid">Keep</button></form><p class="whence" role="status"></p>`;

// The box of the tab that is open if it has one, and else or `toSearch` that of Search, which is opened.
async function entryOf(toSearch) {
  document.querySelectorAll("dialog").forEach((box) => box.close());
  const shown = [...document.querySelectorAll("math-entry")].findLast((entry) => entry.checkVisibility());
  if (shown && !toSearch) return shown;
  document.getElementById("search-button").click();
  while (!document.getElementById("query")?.checkVisibility()) await new Promise(requestAnimationFrame);
  return document.getElementById("query");
}

async function search(latex) {
  const [entry, { html }] = await Promise.all([entryOf(true), call("/page/chip", { latex })]);
  entry.replace(made(html).firstChild);
  entry.submit();
}

async function copyAs(form, latex) {
  const text = (await call("/v1/formulas/export", { latex }))[form];
  if (!text) throw new Error("it has no Python form: part of it has no known meaning, or the class is in hints-only mode");
  await copy(text);
}

function keep(latex) {
  const box = dialog("Keep as a card", CARD);
  const name = box.querySelector("input");
  name.focus();
  box.querySelector("form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await call("/v1/cards", { name: name.value, latex });
      box.close();
      tell("Kept. It is under Search, and completes from its name.");
      send(document.querySelector("#cards .view"), "click");
    } catch (error) {
      box.querySelector("[role=status]").textContent = sentence(error);
    }
  };
}

async function change(latex, chip) {
  const holder = chip.closest(".typing")?.closest("math-entry");
  await (holder ?? (await entryOf())).compose({ latex }, holder && chip);
}

const ACTIONS = {
  "Search for it": search,
  Edit: change,
  "Copy as LaTeX": (latex) => copy(latex),
  "Copy as MathML": (latex) => copyAs("mathml", latex),
  "Copy as Python": (latex) => copyAs("python", latex),
  "Keep as a card": keep,
  "Show its two trees": async (latex) => dialog("Two trees", (await call("/page/trees", { latex })).html),
};

export function openMenu(chip) {
  const menu = made('<div class="menu view" role="menu" aria-label="Formula" popover><small></small></div>').firstChild;
  menu.firstChild.textContent = chip.title;
  const items = Object.entries(ACTIONS).map(([text, action]) => {
    const item = menu.appendChild(made('<button type="button" role="menuitem" tabindex="-1"></button>').firstChild);
    item.textContent = text;
    item.onclick = () => (menu.hidePopover(), chip.focus(), telling(() => action(chip.dataset.latex, chip)));
    return item;
  });
  menu.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) items.at((items.indexOf(document.activeElement) + step) % items.length).focus();
    else if (event.key === "Tab" || event.key === "Escape") menu.hidePopover(), chip.focus();
    else return;
    event.preventDefault();
  };
  menu.ontoggle = (event) => event.newState === "closed" && menu.remove();
  (chip.closest("dialog")?.appendChild(menu) ?? floating(menu)).showPopover();
  const [near, own] = [chip.getBoundingClientRect(), menu.getBoundingClientRect()];
  menu.style.left = `${Math.max(4, Math.min(near.left, innerWidth - own.width - 4))}px`;
  menu.style.top = `${near.bottom + own.height < innerHeight ? near.bottom : Math.max(4, near.top - own.height)}px`;
  items[0].focus();
}
