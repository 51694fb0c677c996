// Uploading a table, and downloading its results.

import { byId, element, post, show } from "./common.js";

const ROWS_PER_REQUEST = 250;
const ROWS_SHOWN = 20;
const COLUMNS = {
  generate: ["mr", "text", "verified", "method", "problem", "error"],
  check: ["mr", "text", "ok", "missing", "added", "wrong", "order_ok", "garbled", "error"],
};

function asText(value) {
  if (Array.isArray(value)) return value.map(asText).join("; ");
  return value?.attribute ? `${value.attribute}[${value.found}]` : String(value ?? "");
}

/** A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text. */
function csvCell(value) {
  return `"${asText(value).replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;
}

function link(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "text/plain" }));
  return element("a", { href, download: name }, `Download ${name}`);
}

function offer(results, columns) {
  const table = [columns, ...results.map((result) => columns.map((column) => result[column]))];
  const csv = table.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
  const jsonl = results.map((result) => `${JSON.stringify(result)}\n`).join("");
  byId("downloads").replaceChildren(link("results.csv", `\ufeff${csv}`), link("results.jsonl", jsonl));
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, asText(cell))));
  const shown = results.slice(0, ROWS_SHOWN);
  byId("preview").replaceChildren(
    line("th", columns.slice(0, 3)),
    ...shown.map((result) => line("td", [result.mr, result.error ?? result.text, result[columns[2]]])),
  );
}

let latest = 0;

export async function runFile() {
  const [file] = byId("upload").files;
  const job = byId("job").value;
  const turn = ++latest;
  if (!file) return;
  byId("downloads").querySelectorAll("a").forEach((old) => URL.revokeObjectURL(old.href));
  byId("downloads").replaceChildren();
  byId("preview").replaceChildren();
  try {
    const rows = await post("rows", file);
    const results = [];
    while (results.length < rows.length) {
      const some = rows.slice(results.length, results.length + ROWS_PER_REQUEST);
      const answers = await post(job, some.map(({ mr, text }) => ({ mr, text: text ?? undefined })));
      if (turn !== latest) return;
      results.push(...some.map(({ mr, problem }, i) => (problem ? { mr, error: problem } : answers[i])));
      show("progress", `${results.length} of ${rows.length} rows`, true);
    }
    const passed = results.filter((result) => result.verified ?? result.ok).length;
    show("progress", `${passed} of ${rows.length} rows passed.`, passed === rows.length);
    offer(results, COLUMNS[job]);
  } catch (error) {
    if (turn === latest) show("progress", error.message, false);
  }
}
