// The address has `GROUP.KEY=VALUE` for each choice in each group, and `at`, where a link leads to.
const groups = [...document.querySelectorAll(".group")];
const partOf = (group, name) => group.querySelector(`[data-part=${name}]`);

async function drawGroup(group, state) {
  const key = JSON.stringify(state);
  if (group.dataset.drawn === key) return;
  group.dataset.drawn = key;
  const tab = showTab(group, state.task);
  sortScores(group.querySelector(".scores"), state.sort, state.order);
  const [slices, outputs, made] = ["slices", "outputs", "made"].map((name) => partOf(group, name));
  made.open = state.made === "open";
  outputs.querySelector(".task").textContent = tab.dataset.tab;
  for (const part of [slices, outputs]) {
    part.hidden = !tab.dataset.block;
    part.open = (state[part.dataset.part] ?? (state.task || group === groups[0] ? "open" : "")) === "open";
  }
  const needed = tab.dataset.block && (slices.open || outputs.open);
  group.setAttribute("aria-busy", Boolean(needed));
  if (!needed) return;
  const task = await loadTask(tab.dataset.block);
  if (group.dataset.drawn !== key) return;
  if (slices.dataset.block !== tab.dataset.block) {
    slices.dataset.block = tab.dataset.block;
    slices.lastElementChild.innerHTML = task.slicesTable; // Escaped by the template that made it.
  }
  drawOutputs(outputs, task, state);
  group.setAttribute("aria-busy", false);
}

async function draw(state) {
  const entries = Object.entries(state);
  await Promise.all(groups.map((group) => drawGroup(group, Object.fromEntries(entries
    .filter(([key]) => key.startsWith(`${group.id}.`))
    .map(([key, value]) => [key.slice(group.id.length + 1), value])))));
  // A link has no state in the history. On Back and Forward, the browser scrolls by itself.
  if (!history.state) byId(state.at)?.scrollIntoView();
}

async function go(group, changes, part = null, scroll = false) {
  const own = Object.entries(changes).map(([key, value]) => [`${group.id}.${key}`, value]);
  await address.change({ ...Object.fromEntries(own), at: (part ?? group).id });
  if (scroll) part.scrollIntoView();
}

function listen(group) {
  const outputs = partOf(group, "outputs");
  const on = (type, selector, handle) => group.addEventListener(type, (event) => {
    const target = event.target.closest(selector);
    if (target) handle(target, event);
  });
  const headerOf = (button) => button.closest("table").rows[0].cells[button.closest("td").cellIndex];
  const failures = (choices) =>
    go(group, { seed: "", slice: "", metric: "", show: "", page: "", outputs: "open", ...choices }, outputs, true);
  on("click", "[data-tab]", (tab) => go(group, { task: tab.dataset.tab, sort: "", order: "", metric: "", page: "" }));
  on("click", "[data-sort]", (header) => {
    const order = { ascending: "descending", descending: "ascending" }[header.getAttribute("aria-sort")];
    go(group, { sort: header.dataset.sort, order });
  });
  on("click", "[data-part] > summary", ({ parentElement: part }, event) => {
    event.preventDefault();
    go(group, { [part.dataset.part]: part.open ? "closed" : "open" }, part);
  });
  on("click", ".scores td button", (button) => {
    const { task, metric } = headerOf(button).dataset;
    failures({ task, metric, system: button.closest("tr").querySelector(".system").dataset.value });
  });
  on("click", ".slices td button", (button) =>
    failures({ slice: button.closest("tr").dataset.slice, system: headerOf(button).dataset.system }));
  on("change", ".choices select", (select) => go(group, { [select.name]: select.value, page: "" }, outputs));
  const turnPage = (control) => go(group, { page: control.value }, outputs, outputs.getBoundingClientRect().top < 0);
  on("click", ".pager button", turnPage);
  on("change", ".pager input", turnPage);
}

groups.forEach(listen);
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    address.change({ at: link.hash.slice(1) });
    byId(link.hash.slice(1)).scrollIntoView();
  };
}
address.follow(draw);
