// Users' text only ever enters the page as text nodes, through `element` and `show`.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function show(id, text, good) {
  byId(id).textContent = text;
  byId(id).className = `verdict ${good ? "good" : "bad"}`;
}

/** Posts rows, or a file as it is. Throws the server's own message if it refuses. */
export async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    body: body instanceof Blob ? body : JSON.stringify(body),
  });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export async function postRow(path, row) {
  const [answer] = await post(path, [row]);
  if (answer.error) throw new Error(answer.error);
  return answer;
}
