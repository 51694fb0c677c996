// The three views, and what each does when the plan changes.

import { byId, element, postRow, show } from "./common.js";
import { runFile } from "./files.js";
import { PlanEditor } from "./plan.js";

const WORDINGS = 4;

const schema = await (await fetch("schema")).json();
const editor = new PlanEditor(schema, refresh);
let view = "write";
let seed = 0;

/** The text of a verdict, with the words of each fact in its colour and faults marked. */
function marked(verdict) {
  const letters = [...verdict.text]; // offsets count code points
  const wrong = verdict.wrong.map(({ attribute, found }) => `${attribute}[${found}]`);
  const nodes = [];
  let done = 0;
  let furthest = -1;
  for (const { fact, start, end } of verdict.mentions) {
    if (start < done) continue;
    const mark = editor.colour(element("mark", { title: fact }, letters.slice(start, end).join("")), fact);
    const place = editor.placeOf(fact);
    if (verdict.added.includes(fact) || wrong.includes(fact)) mark.className = "fault";
    else if (verdict.order_ok === false && place < furthest) mark.className = "misplaced";
    else furthest = place;
    nodes.push(letters.slice(done, start).join(""), mark);
    done = end;
  }
  return [...nodes, letters.slice(done).join("")];
}

function findings(verdict) {
  return [
    ...verdict.missing.map((fact) => `Missing: ${fact}`),
    ...verdict.added.map((fact) => `Added: ${fact === "?[?]" ? "a claim outside the schema" : fact}`),
    ...verdict.wrong.map((w) => `Wrong: ${w.attribute} is ${w.found}, and should be ${w.expected}`),
    verdict.order_ok === false && "Out of order",
    verdict.sentences_ok === false && "Other sentence breaks",
    verdict.garbled && "Cut off or garbled",
  ].filter(Boolean);
}

async function write() {
  const row = { mr: editor.mr, length: byId("length").value || null, seed };
  try {
    const { text, verified, method, problem } = await postRow("generate", row);
    byId("text").replaceChildren(...marked(await postRow("check", { mr: row.mr, text })));
    show("verdict", verified ? `✓ Verified (${method})` : `✗ Not verified: ${problem}`, verified);
    if (isStale) return;
    const { texts } = await postRow("generate", { ...row, n: WORDINGS });
    const others = texts.filter((other) => other !== text);
    byId("wordings").replaceChildren(...others.map((other) => element("li", {}, other)));
  } catch (error) {
    byId("text").replaceChildren();
    byId("wordings").replaceChildren();
    show("verdict", error.message, false);
  }
}

async function check() {
  const row = { mr: editor.mr, text: byId("pasted").value, ignore_order: byId("ignore-order").checked };
  const list = (className, lines) =>
    byId("findings").replaceChildren(...lines.map((line) => element("li", { className }, line)));
  try {
    const verdict = row.text.trim() ? await postRow("check", row) : null;
    byId("marked").replaceChildren(...(verdict ? marked(verdict) : []));
    editor.markMissing(verdict?.missing ?? []);
    if (verdict?.ok) list("good", ["✓ The text says exactly these facts"]);
    else list("bad", verdict ? findings(verdict) : []);
  } catch (error) {
    byId("marked").replaceChildren();
    list("bad", [error.message]);
  }
}

// One update runs at a time, and the last change always gets one, so answers cannot cross.
let isBusy = false;
let isStale = false;

async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  while (isStale) {
    isStale = false;
    if (view === "check") await check();
    else editor.markMissing([]);
    if (view === "write") await write();
  }
  isBusy = false;
}

for (const button of document.querySelectorAll("nav button")) {
  button.onclick = () => {
    view = button.dataset.view;
    for (const other of document.querySelectorAll("nav button")) {
      other.ariaPressed = other === button;
      byId(other.dataset.view).hidden = other !== button;
    }
    byId("plan").hidden = view === "file";
    refresh();
  };
}

byId("length-control").hidden = !schema.controls.includes("length");
byId("length").onchange = byId("pasted").oninput = byId("ignore-order").onchange = refresh;
byId("upload").onchange = byId("job").onchange = runFile;
byId("more").onclick = () => {
  seed += 1;
  refresh();
};
byId("natural").onclick = () =>
  postRow("generate", { mr: editor.mr, order: "natural" }).then(
    ({ plan }) => editor.arrange(plan),
    (error) => show("verdict", error.message, false),
  );
refresh();
