// The list of facts. The page is its only state: the MR is read off the list.

import { byId, element } from "./common.js";

const list = byId("facts");
const items = () => [...list.children];
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
const attributeOf = (fact) => fact.slice(0, fact.indexOf("["));

export class PlanEditor {
  constructor(schema, onChange) {
    this.schema = schema;
    this.onChange = onChange;
    const example = [...schema.example.matchAll(/([^[\],.]+)\[([^\]]*)\]/g)];
    const values = new Map(example.map(([, name, value]) => [name.trim(), value]));
    for (const [name, value] of values) {
      const attribute = schema.attributes.find((a) => a.name === name);
      if (attribute) this.#add(attribute, value);
    }
    for (const attribute of schema.attributes) {
      if (attribute.required && !values.has(attribute.name)) this.#add(attribute);
    }
    this.#tidy();
  }

  get mr() {
    const facts = items().map((item) => {
      const mark = isPressed(item.querySelector(".stop")) ? ". " : ", ";
      return `${item.dataset.name}[${item.querySelector("input, select").value}]${mark}`;
    });
    return facts.join("").slice(0, -2);
  }

  /** Gives `node` the colour of a fact, which is written as in an MR. */
  colour(node, fact) {
    const place = this.schema.attributes.findIndex((a) => a.name === attributeOf(fact));
    node.style.setProperty("--hue", (place * 137.5 + 85) % 360);
    return node;
  }

  placeOf(fact) {
    return items().findIndex((item) => item.dataset.name === attributeOf(fact));
  }

  markMissing(facts) {
    const places = facts.map((fact) => this.placeOf(fact));
    items().forEach((item, i) => item.classList.toggle("missing", places.includes(i)));
  }

  /** Takes the order of the planner's MR. Sentences keep their facts, so breaks stay in place. */
  arrange(mr) {
    const stops = items().map((item) => isPressed(item.querySelector(".stop")));
    const start = (item) => `, ${mr}`.replaceAll("]. ", "], ").indexOf(`, ${item.dataset.name}[`);
    list.append(...items().sort((a, b) => start(a) - start(b)));
    items().forEach((item, i) => item.querySelector(".stop").setAttribute("aria-pressed", stops[i]));
    this.#changed();
  }

  #field(attribute, value) {
    const options = attribute.values.map((v) => element("option", { value: v }, v));
    if (!attribute.copied && !attribute.open) {
      return [Object.assign(element("select", {}, ...options), { value })];
    }
    const id = `values-${this.schema.attributes.indexOf(attribute)}`;
    const input = element("input", { type: "text", value });
    input.setAttribute("list", id);
    return [input, element("datalist", { id }, ...options)];
  }

  #add(attribute, value = attribute.values[0] ?? "") {
    const { name } = attribute;
    const item = byId("fact").content.firstElementChild.cloneNode(true);
    const [handle, label, stop, remove] = item.children;
    const [field, ...suggestions] = this.#field(attribute, value);
    item.dataset.name = label.textContent = field.ariaLabel = name;
    label.after(field, ...suggestions);
    field.oninput = () => this.#changed();

    handle.ariaLabel = `Move ${name}`;
    handle.onkeydown = (event) => this.#step(item, event);
    handle.onpointerdown = (event) => this.#drag(item, event);
    stop.ariaLabel = `End the sentence after ${name}`;
    stop.ariaPressed = false;
    stop.hidden = !this.schema.controls.includes("sentences");
    stop.onclick = () => {
      stop.ariaPressed = !isPressed(stop);
      this.#changed();
    };
    remove.ariaLabel = `Remove ${name}`;
    remove.disabled = attribute.required;
    remove.onclick = () => {
      item.remove();
      this.#changed();
    };
    list.append(this.colour(item, `${name}[`));
    return field;
  }

  // The neighbour is what moves, so that the handle keeps the focus and the pointer.
  #swap(item, upwards) {
    const other = upwards ? item.previousElementSibling : item.nextElementSibling;
    if (!other) return;
    upwards ? item.after(other) : item.before(other);
    this.#changed();
  }

  #step(item, event) {
    if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
    event.preventDefault();
    this.#swap(item, event.key === "ArrowUp");
  }

  #drag(item, { currentTarget: handle, pointerId }) {
    const middle = (other) => other.getBoundingClientRect().top + other.offsetHeight / 2;
    handle.setPointerCapture(pointerId);
    item.classList.add("dragged");
    handle.onpointermove = ({ clientY }) => {
      const place = items().filter((other) => other !== item && middle(other) < clientY).length;
      while (items().indexOf(item) !== place) this.#swap(item, items().indexOf(item) > place);
    };
    handle.onlostpointercapture = () => {
      handle.onpointermove = null;
      item.classList.remove("dragged");
    };
  }

  #tidy() {
    items().forEach((item) => (item.querySelector(".stop").disabled = !item.nextElementSibling));
    const unused = this.schema.attributes.filter((a) => this.placeOf(`${a.name}[`) < 0);
    const adder = (attribute) => () => {
      this.#add(attribute).focus();
      this.#changed();
    };
    byId("unused").replaceChildren(
      ...unused.map((a) => element("button", { onclick: adder(a) }, `+ ${a.name}`)),
    );
    byId("mr").textContent = this.mr;
  }

  #changed() {
    this.#tidy();
    this.onChange();
  }
}
