// What the page's scripts share. Only HTML that the server wrote and escaped is ever given to `made` or `innerHTML`.

export function made(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// The reply's JSON. Throws an error that names the cause.
export async function call(path, body, method = body ? "POST" : "GET") {
  const isJson = body && !(body instanceof FormData);
  const options = isJson ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const reply = await fetch(new URL(path, location.origin), { method, ...options }).catch(() => {
    throw new Error("the server can’t be reached");
  });
  const data = reply.status === 204 ? null : await reply.json().catch(() => ({}));
  if (!reply.ok) throw new Error(String(data.detail ?? reply.statusText).split("\n")[0]);
  return data;
}

export const sentence = (error) => `${error.message[0].toUpperCase()}${error.message.slice(1)}.`;

// To the Python handler of the Gradio component that holds the element.
export function send(element, event, data = {}) {
  element?.dispatchEvent(new CustomEvent("mathcite", { bubbles: true, detail: { ...data, event } }));
}

// Gradio's colours are set on its container, so whatever floats must be inside that.
export const floating = (element) => document.querySelector(".gradio-container").appendChild(element);

export function tell(text) {
  document.querySelector(".toast")?.remove();
  const toast = floating(made('<p class="toast view" role="status" popover="manual"></p>').firstChild);
  toast.showPopover();
  toast.textContent = text;
  setTimeout(() => toast.remove(), 5000);
}

export async function telling(work) {
  try {
    await work();
  } catch (error) {
    tell(sentence(error));
  }
}

export function dialog(label, html) {
  const box = made(`<dialog class="view"><button type="button" class="plain close">Close</button><div>${html}</div></dialog>`)
    .firstChild;
  box.ariaLabel = label;
  box.querySelector(".close").onclick = () => box.close();
  box.onclose = () => box.remove();
  floating(box).showModal();
  return box;
}

export async function copy(text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // A class reaches the page over plain HTTP, where there is no `navigator.clipboard`.
    const fill = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  }
  tell("Copied.");
}
