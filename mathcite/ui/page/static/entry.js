// <math-entry>: a box for words, typed formulas and chips, with a live preview and completions.
import { call, made, send, sentence, tell, telling } from "./common.js";
import { edit } from "./editor.js";

const PAUSE = 150; // milliseconds
const INSIDE = `<div class="row"><div class="typing" contenteditable="plaintext-only" role="textbox" tabindex="0"
aria-autocomplete="list" spellcheck="false" autocapitalize="off"></div><button type="button" class="solid"></button></div>
<ul class="completions" role="listbox" aria-label="Completions" hidden></ul>
<div class="row under"><p class="preview said" aria-label="How it will be read"></p><p class="commands">
<button type="button" class="plain" name="formula">Formula</button>
<button type="button" class="plain" name="picture">Picture</button>
<button type="button" class="plain" name="draw">Draw</button></p></div>
<input type="file" accept="image/png,image/jpeg,image/webp,image/bmp" hidden>`;

function textOf(node) {
  if (node.dataset?.latex) return ` $${node.dataset.latex}$`;
  if (node.nodeName === "BR") return "\n";
  return node.nodeValue ?? (node.nodeName === "DIV" ? "\n" : "") + [...node.childNodes].map(textOf).join("");
}

class MathEntry extends HTMLElement {
  #box;
  #list;
  #timer;
  #caret;
  #asked = 0;

  connectedCallback() {
    if (this.#box) return;
    this.innerHTML = INSIDE;
    const [box, list, file] = [".typing", ".completions", "input"].map((name) => this.querySelector(name));
    [this.#box, this.#list] = [box, list];
    list.id = `${this.id}-completions`;
    box.ariaLabel = this.getAttribute("label");
    box.dataset.placeholder = `${box.ariaLabel}: ${this.getAttribute("placeholder")}`;
    box.setAttribute("aria-controls", list.id);
    box.oninput = () => this.changed();
    box.onkeydown = (event) => this.#pressed(event);
    box.onblur = () => {
      const selection = getSelection();
      this.#caret = box.contains(selection.anchorNode) ? selection.getRangeAt(0).cloneRange() : null;
      this.#offer([]);
    };
    box.onpaste = box.ondrop = (event) => {
      const picture = [...(event.clipboardData ?? event.dataTransfer).files].find((each) => /^image\//.test(each.type));
      if (picture) event.preventDefault(), this.compose({ picture });
    };
    list.onpointerdown = (event) => event.preventDefault(); // which would take the focus from the box
    Object.assign(this.querySelector(".solid"), { textContent: this.getAttribute("action"), onclick: () => this.submit() });
    this.querySelector("[name=formula]").onclick = () => this.compose();
    this.querySelector("[name=draw]").onclick = () => this.compose({ drawing: true });
    this.querySelector("[name=picture]").onclick = () => file.click();
    file.onchange = () => (file.files[0] && this.compose({ picture: file.files[0] }), (file.value = ""));
  }

  get value() {
    return textOf(this.#box).replace(/[ \u00a0]+/g, " ").trim();
  }

  // Opens the editor, and puts what is made there at the caret, or in place of `old`.
  compose(how, old) {
    return telling(async () => {
      const chip = await edit(how);
      if (!chip) return;
      const range = document.createRange();
      if (old) range.selectNode(old);
      this.#put([chip], old ? range : this.#caret);
    });
  }

  replace(node) {
    this.#box.replaceChildren();
    this.#put([node]);
  }

  #put(nodes, range) {
    if (!range || !this.#box.contains(range.startContainer)) {
      range = document.createRange();
      range.selectNodeContents(this.#box);
      range.collapse(false);
    }
    const [fragment, space] = [new DocumentFragment(), new Text(" ")];
    fragment.append(...nodes, space);
    for (const chip of fragment.querySelectorAll(".formula")) {
      Object.assign(chip, { contentEditable: "false", className: "formula", title: "" });
      delete chip.dataset.mark;
    }
    range.deleteContents();
    range.insertNode(fragment);
    this.#box.focus();
    getSelection().collapse(space, 1);
    this.changed(false);
  }

  submit(text = this.value) {
    if (!text) return this.#box.focus();
    const typed = [...this.#box.childNodes];
    if (!this.hasAttribute("keep")) this.#box.replaceChildren();
    // Gradio doesn't say when what it sends is lost.
    call("/page/reachable").catch((error) => (this.value || this.#box.replaceChildren(...typed), tell(sentence(error))));
    this.changed(false);
    send(this, "submit", { text });
    this.dispatchEvent(new Event("entered", { bubbles: true }));
  }

  changed(completes = true) {
    const [asked, preview] = [++this.#asked, this.querySelector(".preview")];
    clearTimeout(this.#timer);
    this.#offer([]);
    if (!this.value) {
      if (!this.#box.textContent.includes(" ")) this.#box.replaceChildren();
      return preview.replaceChildren();
    }
    this.#timer = setTimeout(async () => {
      const { anchorNode: node, anchorOffset: end } = getSelection();
      const last = completes && this.#box.contains(node) && node.nodeValue ? node.nodeValue.slice(0, end) : "";
      const found = await call("/page/preview", { text: this.value, last }).catch(() => null);
      if (!found || asked !== this.#asked) return;
      preview.innerHTML = found.html;
      preview.querySelectorAll("[tabindex]").forEach((chip) => chip.removeAttribute("tabindex"));
      if (document.activeElement === this.#box) this.#offer(found.completions, node, last);
    }, PAUSE);
  }

  #offer(completions, node, last) {
    this.#box.removeAttribute("aria-activedescendant");
    this.#list.hidden = !completions.length;
    this.#list.replaceChildren(
      ...completions.map(({ html, start, card }, place) => {
        const option = made(`<li role="option" id="${this.#list.id}-${place}">${html} <small>${card}</small></li>`).firstChild;
        option.onclick = (event) => {
          event.stopPropagation();
          const range = document.createRange();
          range.setStart(node, [...last].slice(0, start).join("").length); // Python counts code points
          range.setEnd(node, last.length);
          this.#put([...made(html).childNodes], range);
        };
        return option;
      }),
    );
  }

  #pressed(event) {
    if (event.isComposing || event.target !== this.#box) return;
    const options = [...this.#list.children];
    const at = options.findIndex((option) => option.ariaSelected === "true");
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && options.length) {
      const next = options.at(at < 0 ? Math.min(step, 0) : (at + step) % options.length);
      options.forEach((option) => (option.ariaSelected = String(option === next)));
      this.#box.setAttribute("aria-activedescendant", next.id);
    } else if (event.key === "Escape") {
      this.#offer([]);
    } else if (event.key === "Enter" && !event.shiftKey) {
      at < 0 ? this.submit() : options[at].click();
    } else {
      return;
    }
    event.preventDefault();
  }
}

customElements.define("math-entry", MathEntry);
