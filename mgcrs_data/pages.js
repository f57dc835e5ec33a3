"use strict";
// What the corpus browser and the board share. Users' text reaches a page only through text nodes.
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

// An attribute whose value is a function is a handler. A child that is false, null or empty is left out.
function html(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const note = (name, ...text) =>
  text.flat().some(Boolean) && html("div", { class: "faint" }, html("b", {}, `${name} `), text);

// The text, with a <mark> around each span. Spans are [start, end), and may overlap.
function withMarks(text, spans) {
  const parts = [];
  let done = 0;
  for (const [start, end] of [...spans].sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    parts.push(text.slice(done, start), html("mark", {}, text.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

// Controls change the address, and the page is drawn from the address alone. So Back, Forward, a reload and
// a link all show what the controls say.
const address = {
  read: () => Object.fromEntries(new URLSearchParams(location.hash.slice(1))),
  // An empty value takes its key out. `replace` adds no step to the history.
  change(changes, replace = false) {
    const kept = Object.entries({ ...address.read(), ...changes }).filter(([, value]) => (value ?? "") !== "");
    const hash = `#${new URLSearchParams(kept)}`;
    if (hash !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"]({}, "", hash);
    return address.draw();
  },
  follow(draw) {
    address.draw = () => draw(address.read());
    addEventListener("popstate", address.draw);
    address.draw();
  },
};

// Sets a <select> to the value if it has that option, else to its first one, and gives what it then shows.
function choose(select, value) {
  select.value = value ?? "";
  if (select.selectedIndex < 0) select.selectedIndex = 0;
  return select.value;
}

// The whole number in the address, or `fallback`, brought within 1..last.
const within = (text, last, fallback = 1) => Math.max(Math.min(Number.parseInt(text, 10) || fallback, last), 1);
