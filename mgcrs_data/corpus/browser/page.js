const PAGE_SIZE = 50;
const PROVENANCE = {
  derived: "not the source's label: derived by a rule of mgcrs-data",
  annotated: "not the source's label: added by annotation",
  model: "not the source's label: predicted by a model",
};

function draw(state) {
  const view = filtered(state);
  const { found } = view;
  const wanted = found.findIndex((d) => d.key === (state.dialogue ?? opening));
  const place = Math.max(wanted, 0);
  const focused = document.activeElement.dataset.key;
  drawTypes(found);
  drawTransitions(view);
  drawList(view, found[place], state.page, 1 + Math.floor(place / PAGE_SIZE));
  drawDialogue(view, found[place], state.hit);
  if (state.dialogue && wanted < 0) byId("explanation").append(` ${state.dialogue} is not among these dialogues.`);
  if (focused) document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(1)}%`;
const add = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

function drawTypes(found) {
  const [totals, origins] = [new Map(), new Map()];
  for (const { turns } of found) {
    for (const { acts: [main] } of turns) {
      if (!main) continue;
      add(totals, main.type);
      if (main.provenance) add(origins, main.provenance);
    }
  }
  const all = [...totals.values()].reduce((sum, one) => sum + one, 0);
  byId("origins").textContent = [...origins].map(([name, n]) => ` · ${percent(n, all)} ${name}`).join("");
  byId("distribution").replaceChildren(...shownTypes.map((type) => {
    const total = totals.get(type) ?? 0;
    const width = percent(total, Math.max(...totals.values(), 1));
    return html("tr", { class: type, "data-type": type, "data-count": total },
      html("th", { scope: "row" }, type),
      html("td", { class: "bar" }, html("i", { style: `width: ${width}` })),
      html("td", {}, `${count(total)} (${percent(total, all)})`));
  }));
}

// The matrix ignores its own filter, so that every cell shows how many dialogues a click on it lists.
function drawTransitions({ pool, from: chosenFrom, to: chosenTo }) {
  const cells = new Map(shownTypes.map((from) =>
    [from, new Map(shownTypes.map((to) => [to, { times: 0, listed: 0, last: null }]))]));
  for (const d of pool) {
    d.path.forEach((type, n) => {
      const cell = cells.get(type)?.get(d.path[n + 1]);
      if (cell) Object.assign(cell, { times: cell.times + 1, listed: cell.listed + (cell.last !== d), last: d });
    });
  }
  const button = (from, to, { times, listed }) => {
    const chosen = from === chosenFrom && to === chosenTo;
    return html("button", {
      type: "button", "data-key": `${from} ${to}`, "data-from": from, "data-to": to, "data-count": listed,
      "aria-pressed": chosen, ...(listed || chosen ? {} : { disabled: "" }),
      title: `${from} → ${to}: ${counted(times, "time")} in ${counted(listed, "dialogue")}`,
      style: `--share: ${4 + 56 * Math.sqrt(listed / (pool.length || 1))}%`,
      onclick: () => {
        refine(chosen ? { from: "", to: "" } : { from, to });
        if (!chosen) revealDialogue();
      },
    }, listed ? count(listed) : "·");
  };
  byId("transitions").replaceChildren(
    html("tr", {}, html("td", {}), shownTypes.map((to) => html("th", { scope: "col", title: to }, to))),
    ...[...cells].map(([from, row]) => html("tr", {}, html("th", { scope: "row", title: from }, from),
      [...row].map(([to, cell]) => html("td", {}, button(from, to, cell))))));
}

function explanation({ terms, named, from, to }) {
  const parts = [
    terms.length && terms.map((term) => `“${term}”`).join(" and "),
    named && (named.size === 1 ? `the topic ${[...named][0]}` : `one of ${count(named.size)} topics`),
    from && `${from} → ${to}`,
  ].filter(Boolean);
  return parts.length ? `With ${parts.join(", and ")}.` : "";
}

function drawList(view, open, wantedPage, pageOfOpen) {
  const pages = Math.max(Math.ceil(view.found.length / PAGE_SIZE), 1);
  const page = within(wantedPage, pages, pageOfOpen);
  byId("count").textContent = `${count(view.found.length)} of ${count(dialogues.length)} dialogues`;
  byId("explanation").textContent = explanation(view);
  stepper("page", page, pages, (next) => address.change({ page: next }));
  const shown = view.found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  byId("list").replaceChildren(...shown.map((d) => listEntry(view, d, d === open)));
  scrollWithin(byId("list"), byId("list").querySelector("[aria-current=true]"));
}

function listEntry({ terms, hitsIn }, d, current) {
  const onclick = () => {
    address.change({ dialogue: d.key, hit: "", page: "" });
    revealDialogue();
  };
  return html("button", { type: "button", "aria-current": current, "data-key": d.key, onclick },
    html("div", { class: "faint" }, marked(d.id, terms), ` · ${d.split} · ${counted(d.turns.length, "turn")}`),
    html("div", {}, excerpt(marked(d.turns[hitsIn(d)[0] ?? 0]?.text ?? "", terms))),
    html("div", { class: "strip" }, d.path.map((type) => html("span", { class: type ?? "" }))));
}

// A line of the list is short, so it starts just before the first mark.
function excerpt([before, ...rest]) {
  const letters = [...before];
  return [rest.length && letters.length > 12 ? `…${letters.slice(-10).join("")}` : before, ...rest];
}

function profileText(entries) {
  const values = new Map();
  for (const [key, value] of entries) values.set(key, [...(values.get(key) ?? []), value]);
  return [...values].map(([key, own]) => `${key}: ${own.join(", ")}`).join(" · ");
}

function drawDialogue({ terms, hitsIn, from, to }, d, wantedHit) {
  const hits = d ? hitsIn(d) : [];
  const hit = within(wantedHit, hits.length);
  byId("hits").hidden = !hits.length;
  stepper("hit", hit, hits.length, (next) => address.change({ dialogue: d.key, hit: next }));
  byId("heading").replaceChildren(...(d ? [...marked(d.id, terms), ` · ${d.corpus} · ${d.split}`] : []));
  const boxes = (d?.turns ?? []).map((_, n) => turnBox(d, n, terms));
  for (const n of hits) boxes[n].classList.add("hit");
  boxes[hits[hit - 1]]?.setAttribute("aria-current", true);
  for (const n of hits.filter((n) => from && d.path[n] === from && d.path[n + 1] === to)) {
    boxes[n].firstChild.append(html("b", {}, ` · ${from} → ${to}`));
    boxes[n + 1].classList.add("hit");
  }
  byId("turns").replaceChildren(d ? html("div", {},
    note("situation", d.situation),
    note("profile", profileText(d.profile)),
    note("bot profile", profileText(d.botProfile)),
    boxes) : html("p", {}, "No dialogue matches."));
  byId("turns").scrollTop = 0;
  scrollWithin(byId("turns"), boxes[hits[hit - 1]], true);
}

function turnBox(d, number, terms) {
  const { speaker, text, acts, items, triples, updates } = d.turns[number];
  return html("div", { class: `turn ${speaker}` },
    html("div", { class: "faint" }, `${number} ${speaker}`),
    html("div", { class: "text" }, marked(text, terms)),
    acts.map((act) => actLabel(d, act, terms)),
    note("recommends", marked(items.map(itemText).join(", "), terms)),
    triples.map((triple) => note("uses", triple.join(" | "))),
    note("profile +", profileText(updates)));
}

function actLabel(d, { type, goal, topic, attributes, provenance }, terms) {
  const onclick = () => address.change({ topic, dialogue: d.key, page: "", hit: "" });
  return html("span", { class: `act ${type}` }, type,
    goal && [" · ", marked(goal, terms)],
    topic && [" · ", html("button", { type: "button", title: "Filter by this topic", onclick }, marked(topic, terms))],
    attributes.length && [" · ", marked(attributes.join(", "), terms)],
    provenance && [" ", html("i", { class: "provenance", title: PROVENANCE[provenance] }, provenance)]);
}

// Scrolls the pane alone: while someone types on a phone, the page must stay at the search field.
function scrollWithin(pane, child, always = false) {
  const top = child ? child.offsetTop - pane.scrollTop : 0;
  if (!child) pane.scrollTop = 0;
  else if (always || top < 0 || top + child.offsetHeight > pane.clientHeight) {
    pane.scrollTop = child.offsetTop - pane.clientHeight / 4;
  }
}

const revealDialogue = () => byId("dialogue").scrollIntoView({ block: "nearest" });

// Controls

function stepper(id, position, last, go) {
  const [back, forth] = [byId(id).previousElementSibling, byId(id).nextElementSibling];
  byId(id).textContent = `${position} / ${last}`;
  Object.assign(back, { disabled: position <= 1, onclick: () => go(position - 1) });
  Object.assign(forth, { disabled: position >= last, onclick: () => go(position + 1) });
}

// A new filter forgets the place in the old list.
const refine = (changes, replace) => address.change({ ...changes, dialogue: "", page: "", hit: "" }, replace);

function offer(id, all, values) {
  const distinct = [...new Set(values)].filter(Boolean);
  byId(id).replaceChildren(new Option(all, ""), ...distinct.map((value) => new Option(value, value)));
  byId(id).hidden = distinct.length < 2;
  byId(id).onchange = () => refine({ [id]: byId(id).value });
}

offer("type", "All types", shownTypes);
offer("goal", "All goals", [...new Set(acts.map((act) => act.goal))].sort());
offer("split", "All splits", dialogues.map((d) => d.split));
offer("corpus", "All corpora", dialogues.map((d) => d.corpus));
byId("topic").hidden = !topics.length;
for (const field of TEXT_FIELDS.map(byId)) {
  // What is typed in one go is one step of the history.
  let typed = null;
  field.oninput = () => {
    refine({ [field.id]: field.value }, typed === location.hash);
    typed = location.hash;
  };
  field.onchange = () => (typed = null);
}
byId("clear").onclick = () => refine(Object.fromEntries(Object.keys(address.read()).map((key) => [key, ""])));
address.follow(draw);
if (address.read().dialogue) revealDialogue();
