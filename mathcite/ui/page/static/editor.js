// The visual editor, in which a formula that was recognised is shown for correction.
import { call, dialog, made, sentence } from "./common.js";

const FORM = `<h2></h2><div class="from"></div><p class="whence" role="status"></p><div class="field"></div>
<p class="commands"><button type="button" class="solid">Use this formula</button></p><div class="keys"></div>`;
const PAD = `<canvas width="1200" height="400" role="img" aria-label="Draw here"></canvas><p class="commands">
<button type="button" class="plain" name="read">Read it</button> <button type="button" class="plain" name="undo">Undo</button>
<button type="button" class="plain" name="clear">Clear</button></p>`;

// Left to itself, MathLive takes x^10 for x¹·0, abs for a product, and what follows log for its base.
function readAsTyped(field) {
  field.smartSuperscript = false;
  field.inlineShortcuts = { ...field.inlineShortcuts, log: "\\log", abs: "\\operatorname{abs}" };
  let typed = "";
  const leaveAfterANumber = ({ key }) => {
    if (key === "Shift") return;
    if (/\^-?\d+(\.\d+)?$/.test(typed) && /^[^\d.^ ]$/.test(key)) field.executeCommand("moveAfterParent");
    typed = key.length === 1 ? typed + key : "";
  };
  field.addEventListener("keydown", leaveAfterANumber, true);
  field.addEventListener("pointerdown", () => (typed = ""));
}

async function mathField(holder, keys) {
  const { MathfieldElement } = await import("./vendor/mathlive/mathlive.min.mjs");
  MathfieldElement.fontsDirectory = "/page/static/vendor/mathlive/fonts";
  MathfieldElement.soundsDirectory = null;
  const field = holder.appendChild(new MathfieldElement());
  field.ariaLabel = "Formula";
  readAsTyped(field);
  field.mathVirtualKeyboardPolicy = "manual";
  // Outside the dialog, the keys could not be pressed.
  const keyboard = window.mathVirtualKeyboard;
  keyboard.container = keys;
  const fit = () => (keys.style.height = `${keyboard.visible ? keyboard.boundingRect.height : 0}px`);
  keyboard.addEventListener("geometrychange", fit);
  keys.closest("dialog").addEventListener("close", () => {
    keyboard.removeEventListener("geometrychange", fit);
    keyboard.hide({ animate: false });
    keyboard.container = document.body;
  });
  return field;
}

function drawingPad(holder, read) {
  holder.append(made(PAD));
  const canvas = holder.querySelector("canvas");
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 5, lineCap: "round", lineJoin: "round" });
  const strokes = [];
  const point = (event) => [event.offsetX, event.offsetY].map((x) => Math.round((x * canvas.width) / canvas.clientWidth));
  const redraw = () => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.beginPath();
    for (const stroke of strokes) {
      pen.moveTo(stroke[0][0] - 0.1, stroke[0][1]);
      stroke.forEach((place) => pen.lineTo(...place));
    }
    pen.stroke();
  };
  canvas.onpointerdown = (event) => (canvas.setPointerCapture(event.pointerId), strokes.push([point(event)]), redraw());
  canvas.onpointermove = (event) => {
    if (canvas.hasPointerCapture(event.pointerId)) strokes.at(-1).push(point(event)), redraw();
  };
  holder.querySelector("[name=undo]").onclick = () => (strokes.pop(), redraw());
  holder.querySelector("[name=clear]").onclick = () => ((strokes.length = 0), redraw());
  holder.querySelector("[name=read]").onclick = () => read("/v1/recognise/strokes", { strokes });
}

// Resolves to the formula's chip, or to null if the dialog is closed.
export async function edit({ latex = "", picture = null, drawing = false } = {}) {
  const title = picture ? "A picture of a formula" : drawing ? "Draw a formula" : "Formula editor";
  const box = dialog(title, FORM);
  const [from, status] = [box.querySelector(".from"), box.querySelector("[role=status]")];
  let chip = null;
  const closed = new Promise((resolve) => box.addEventListener("close", () => resolve(chip)));
  box.querySelector("h2").textContent = title;
  const field = await mathField(box.querySelector(".field"), box.querySelector(".keys"));
  field.value = latex;

  async function read(path, body) {
    status.textContent = "Reading it. The first time, a model is downloaded, which takes minutes.";
    try {
      field.value = (await call(path, body)).latex;
      status.textContent = "This is what was read. Correct it if it is wrong.";
      field.focus();
    } catch (error) {
      status.textContent = sentence(error);
    }
  }

  async function use() {
    try {
      if (field.value.includes("\\placeholder")) throw new Error("fill in the empty boxes first");
      chip = made((await call("/page/chip", { latex: field.getValue("latex-expanded") })).html).firstChild;
      box.close();
    } catch (error) {
      status.textContent = sentence(error);
    }
  }

  box.querySelector(".solid").onclick = use;
  field.addEventListener(
    "keydown",
    (event) => {
      if (field.mode === "latex" || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      event.stopPropagation();
      event.key === "Enter" ? use() : box.close();
    },
    true,
  );
  if (picture) {
    const [image, form] = [Object.assign(new Image(), { alt: "Your picture" }), new FormData()];
    image.src = URL.createObjectURL(picture);
    closed.then(() => URL.revokeObjectURL(image.src));
    from.append(image);
    form.append("file", picture);
    read("/v1/recognise/picture", form);
  } else if (drawing) {
    drawingPad(from, read);
  } else {
    status.textContent = "Type / for a fraction, ^ for a power, and names such as sqrt, pi or int.";
    field.focus();
    window.mathVirtualKeyboard.show({ animate: false });
  }
  return closed;
}
