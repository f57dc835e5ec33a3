"use strict";
// Corpus text reaches the page only through text nodes.
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const fold = (text) => text.normalize("NFKC").toLowerCase();

const [{ types, opening }, ...rows] = JSON.parse(byId("data").textContent);
byId("data").remove();
const dialogues = rows.map(([id, corpus, language, split, situation, profile, botProfile, turns]) => ({
  id, situation, profile, botProfile, turns,
  corpus: `${corpus} (${language})`,
  split: split ?? "unsplit",
  acts: turns.flatMap(([, , acts]) => acts),
  // The type of each turn's main act, or -1.
  path: turns.map(([, , acts]) => acts[0]?.[0] ?? -1),
}));
const view = { found: dialogues, page: 0, open: null, words: [], transition: null };

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("transitions").namespaceURI, tag), attributes, children);

function searchable(dialogue) {
  dialogue.searchable ??= fold([
    dialogue.id,
    ...dialogue.turns.map(([, text, , items]) => `${text}\n${items.join("\n")}`),
    ...dialogue.acts.map(([, goal, topic, attributes]) => [goal, topic, ...attributes].join("\n")),
  ].join("\n"));
  return dialogue.searchable;
}

function filter() {
  const [type, goal, split, corpus] = ["type", "goal", "split", "corpus"].map((id) => byId(id).value);
  const [from, to] = view.transition ?? [];
  view.words = fold(byId("search").value).split(/\s+/).filter(Boolean);
  view.found = dialogues.filter((d) =>
    (!split || d.split === split) &&
    (!corpus || d.corpus === corpus) &&
    (!type || d.acts.some((act) => types[act[0]] === type)) &&
    (!goal || d.acts.some((act) => act[1] === goal)) &&
    (!view.transition || d.path.some((own, turn) => own === from && d.path[turn + 1] === to)) &&
    view.words.every((word) => searchable(d).includes(word)));
  const place = Math.max(view.found.indexOf(view.open), 0);
  view.open = view.found[place];
  view.page = Math.floor(place / PAGE_SIZE);
  drawCharts();
  drawList();
  drawDialogue();
}

function drawCharts() {
  const totals = types.map(() => 0);
  const steps = types.map(() => types.map(() => 0));
  for (const { path } of view.found) {
    path.forEach((type, turn) => {
      if (type < 0) return;
      totals[type] += 1;
      if (path[turn + 1] >= 0) steps[type][path[turn + 1]] += 1;
    });
  }
  const middle = (row) => 36 + 27 * row;
  const label = (name, row) => svg("text", { x: 108, y: middle(row), "text-anchor": "end" }, name);
  const share = (part, parts) => part / (parts.reduce((sum, one) => sum + one) || 1);
  byId("distribution").replaceChildren(...types.map((name, row) => {
    const width = 300 * totals[row] / Math.max(...totals, 1);
    const figures = `${count(totals[row])} (${(100 * share(totals[row], totals)).toFixed(1)}%)`;
    return svg("g", { class: `type${row}`, "data-type": name, "data-count": totals[row] }, label(name, row),
      svg("rect", { x: 116, y: middle(row) - 9, width, height: 18, rx: 2 }),
      svg("text", { x: 122 + width, y: middle(row) }, figures));
  }));
  byId("transitions").replaceChildren(
    ...types.map(label),
    ...types.map((name, to) => svg("text", { x: 165 + 100 * to, y: 11, "text-anchor": "middle" }, name)),
    ...steps.flatMap((row, from) => row.map((n, to) => transitionCell(from, to, n, share(n, row), middle(from)))));
}

function transitionCell(from, to, number, share, y) {
  const chosen = String(view.transition) === String([from, to]);
  const cell = svg("g", { "data-from": types[from], "data-to": types[to], "data-count": number },
    svg("title", {}, `${types[from]} → ${types[to]}: ${(100 * share).toFixed(1)}% of its row`),
    svg("rect", { x: 116 + 100 * to, y: y - 12, width: 98, height: 25, rx: 2, "fill-opacity": .04 + .6 * Math.sqrt(share) }),
    svg("text", { x: 165 + 100 * to, y: y + 1, "text-anchor": "middle" }, number ? count(number) : "·"));
  if (!number && !chosen) return cell;
  cell.onclick = () => {
    view.transition = chosen ? null : [from, to];
    filter();
  };
  cell.onkeydown = (event) => event.key === "Enter" && cell.onclick();
  return fill(cell, { role: "button", tabindex: 0, "aria-pressed": chosen }, []);
}

function drawList() {
  const pages = Math.max(Math.ceil(view.found.length / PAGE_SIZE), 1);
  byId("count").textContent = `${count(view.found.length)} of ${count(dialogues.length)} dialogues`;
  byId("page").textContent = `${view.page + 1} / ${pages}`;
  byId("previous").disabled = view.page === 0;
  byId("next").disabled = view.page === pages - 1;
  const shown = view.found.slice(view.page * PAGE_SIZE, (view.page + 1) * PAGE_SIZE);
  byId("list").replaceChildren(...shown.map(listEntry));
  byId("list").scrollTop = 0;
}

function listEntry(dialogue) {
  const hit = dialogue.turns.find(([, text]) => view.words.some((word) => fold(text).includes(word)));
  const entry = html("button", { type: "button", "aria-current": dialogue === view.open },
    html("div", { class: "faint" }, `${dialogue.id} · ${dialogue.split} · ${dialogue.turns.length} turns`),
    html("div", {}, marked((hit ?? dialogue.turns[0])?.[1] ?? "")),
    html("div", { class: "strip" }, strip(dialogue.path)));
  entry.onclick = () => {
    view.open = dialogue;
    for (const other of byId("list").children) other.setAttribute("aria-current", other === entry);
    drawDialogue();
  };
  return entry;
}

function strip(path) {
  const runs = [];
  for (const type of path) {
    if (runs.at(-1)?.type === type) runs.at(-1).turns += 1;
    else runs.push({ type, turns: 1 });
  }
  return runs.map(({ type, turns }) => html("span", { class: `type${type}`, style: `flex: ${turns}` }));
}

function marked(text) {
  if (!view.words.length) return [text];
  const literals = view.words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const parts = text.split(new RegExp(`(${literals.join("|")})`, "i"));
  return parts.map((part, index) => (index % 2 ? html("mark", {}, part) : part));
}

const note = (name, text) => (text ? [html("div", { class: "faint" }, html("b", {}, `${name} `), text)] : []);

function profileText(entries) {
  const values = new Map();
  for (const [key, value] of entries) values.set(key, [...(values.get(key) ?? []), value]);
  return [...values].map(([key, own]) => `${key}: ${own.join(", ")}`).join(" · ");
}

function drawDialogue() {
  const d = view.open;
  byId("dialogue").replaceChildren(d ? html("div", {},
    html("h2", {}, `${d.id} · ${d.corpus} · ${d.split}`),
    note("situation", d.situation),
    note("profile", profileText(d.profile)),
    note("bot profile", profileText(d.botProfile)),
    d.turns.map(turnBox)) : html("p", {}, "No dialogue matches."));
  byId("dialogue").scrollTop = 0;
}

function turnBox([speaker, text, acts, items, triples, updates], number) {
  return html("div", { class: `turn ${speaker}` },
    html("div", { class: "faint" }, `${number} ${speaker}`),
    html("div", { class: "text" }, marked(text)),
    acts.map(([type, goal, topic, attributes]) => html("span", { class: `act type${type}` },
      marked([types[type], goal, topic, attributes.join(", ")].filter(Boolean).join(" · ")))),
    note("recommends", items.join(", ")),
    triples.flatMap((triple) => note("uses", triple.join(" | "))),
    note("profile +", profileText(updates)));
}

function offer(id, all, values) {
  const distinct = [...new Set(values)].filter(Boolean);
  fill(byId(id), {}, [new Option(all, ""), distinct.map((value) => new Option(value, value))]);
  byId(id).hidden = distinct.length < 2;
  byId(id).onchange = filter;
}

function turnPage(step) {
  view.page += step;
  drawList();
}

offer("type", "All types", types);
offer("goal", "All goals", [...new Set(dialogues.flatMap((d) => d.acts.map((act) => act[1])))].sort());
offer("split", "All splits", dialogues.map((d) => d.split));
offer("corpus", "All corpora", dialogues.map((d) => d.corpus));
byId("search").oninput = filter;
byId("previous").onclick = () => turnPage(-1);
byId("next").onclick = () => turnPage(1);
byId("clear").onclick = () => {
  for (const control of document.querySelectorAll("header input, header select")) control.value = "";
  view.transition = null;
  filter();
};
view.open = dialogues.find((d) => d.id === opening);
filter();
