// <file-drop>: files go straight to the API, since Gradio's own upload routes are closed.
import { call, send, sentence } from "./common.js";

const INSIDE = `<h2>Add to the library</h2><label>Collection <input name="collection" value="uploads" maxlength="100"></label>
<button type="button" class="drop">Drop files here, or choose them<small>LaTeX, Markdown, PDF, Word, HTML, notebooks and
more. Put a folder in a zip file.</small></button><input type="file" multiple hidden><p class="whence" role="status"></p>`;

class FileDrop extends HTMLElement {
  connectedCallback() {
    this.innerHTML = INSIDE;
    const [zone, chooser] = [this.querySelector(".drop"), this.querySelector("[type=file]")];
    zone.onclick = () => chooser.click();
    zone.ondragover = (event) => event.preventDefault();
    zone.ondrop = (event) => (event.preventDefault(), this.#dropped(event.dataTransfer));
    chooser.onchange = () => (this.#upload([...chooser.files]), (chooser.value = ""));
  }

  #say(text) {
    this.querySelector("[role=status]").textContent = text;
  }

  #dropped({ items, files }) {
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) this.#say("Put the folder in a zip file first.");
    else this.#upload([...files]);
  }

  async #upload(files) {
    if (!files.length) return;
    const form = new FormData();
    form.append("collection", this.querySelector("[name=collection]").value);
    files.forEach((file) => form.append("file", file));
    this.#say("Sending…");
    try {
      await call("/v1/documents", form);
      this.#say("");
      send(this, "click");
    } catch (error) {
      this.#say(sentence(error));
    }
  }
}

customElements.define("file-drop", FileDrop);
