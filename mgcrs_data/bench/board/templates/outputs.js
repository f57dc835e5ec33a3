// One task's outputs beside the gold. page_data.py describes the data.
const CASES_A_PAGE = 10;
const TURNS_SHOWN = 4;
const RIVALS_SHOWN = 4;
const FULL_SCORE = 1000;

const blocks = new Map();
function block(id) {
  if (!blocks.has(id)) {
    const text = atob(byId(id).textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    blocks.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return blocks.get(id);
}

async function loadTask(id) {
  const task = await block(id);
  const [dialogues, examples] = await Promise.all([block(task.dialogues), block(task.examples)]);
  return { ...task, examples, dialogues: byTheirId(dialogues) };
}

const byTheirId = (dialogues) => new Map(dialogues.map((dialogue) => [dialogue.id, dialogue]));

// Fills the controls, sets them from the address, and gives what they then say.
function readChoices(part, task, state) {
  const offer = (name, options) => {
    const select = part.querySelector(`[name=${name}]`);
    select.replaceChildren(...options);
    return choose(select, state[name]);
  };
  const plain = (values) => values.map((value) => new Option(value, value));
  const name = offer("system", plain(task.systems.map((one) => one.name)));
  const system = task.systems.find((one) => one.name === name);
  const seed = Number(offer("seed", plain(system.seeds)));
  // Another system is met with its run of the same seed, which had the same shots, if it has one.
  const runOf = (one) => {
    const place = Math.max(one.seeds.indexOf(seed), 0);
    return { name: one.name, seed: one.seeds[place], ...one.runs[place] };
  };
  const own = runOf(system);
  // Conversations differ from one system to the next, so none has a rival's reply beside it.
  const rivals = own.dialogues ? [] : task.systems.filter((one) => one !== system).map(runOf);
  const slice = offer("slice", [new Option("all", ""), ...task.slices.map(([kind, label, values]) =>
    html("optgroup", { label }, values.map(([value, n]) => new Option(`${kind}: ${value} (${count(n)})`, `${kind}:${value}`))))]);
  const metric = offer("metric", plain(Object.keys(own.scores)));
  const show = offer("show", [
    new Option("its failures", ""),
    ...(rivals.length > 1 ? [new Option("where any other system wins", "beaten")] : []),
    ...rivals.map((rival) => new Option(`where ${rival.name} wins`, `beaten:${rival.name}`)),
    new Option("all turns", "all"),
  ]);
  return { own, rivals, slice, metric, show, winner: rivals.find((rival) => show === `beaten:${rival.name}`) };
}

// Where a metric has no score, the output has nothing wrong with it.
const meritOf = (run, metric, index) => (run.scores[metric]?.[index] >= 0 ? run.scores[metric][index] : FULL_SCORE);

// The chosen examples, worst first. Among equals, those that the other systems do best come first.
function chosenCases(task, { own, rivals, slice, metric, show, winner }) {
  const [, kind, value] = slice.match(/^(.*?):(.*)$/s) ?? [];
  const inSlice = [...task.examples.keys()].filter((index) => !slice || task.examples[index].slices[kind] === value);
  const cases = inSlice.map((index) => {
    const merits = (winner ? [winner] : rivals).map((rival) => meritOf(rival, metric, index));
    return { index, merit: meritOf(own, metric, index), best: Math.max(...merits), sum: merits.reduce((a, b) => a + b, 0) };
  }).filter(({ merit, best }) => show === "all" || merit < (show ? best : FULL_SCORE));
  cases.sort((a, b) => a.merit - b.merit || b.sum - a.sum);
  const scored = inSlice.filter((index) => own.scores[metric][index] >= 0).length;
  const unscored = scored < inSlice.length ? ` (${metric} scores ${count(scored)} of the ${count(inSlice.length)})` : "";
  return { cases, summary: `${count(cases.length)} of ${counted(inSlice.length, "turn")}${unscored}` };
}

function drawOutputs(part, shared, state) {
  const choices = readChoices(part, shared, state);
  const { examples, dialogues } = choices.own;
  const task = dialogues ? { ...shared, examples, dialogues: byTheirId(dialogues) } : shared;
  const { cases, summary } = chosenCases(task, choices);
  const pages = Math.max(Math.ceil(cases.length / CASES_A_PAGE), 1);
  const page = within(state.page, pages);
  for (const pager of part.querySelectorAll(".pager")) {
    pager.querySelector(".found").textContent = summary;
    pager.querySelector(".pages").textContent = count(pages);
    Object.assign(pager.querySelector("input"), { value: page, max: pages });
    for (const button of pager.querySelectorAll("button")) {
      button.value = page + Number(button.dataset.step);
      button.disabled = within(button.value, pages) === page;
    }
  }
  part.querySelector(".marks").hidden = !choices.own.scores.fact_precision;
  const shown = cases.slice((page - 1) * CASES_A_PAGE, page * CASES_A_PAGE);
  part.querySelector(".cases").replaceChildren(...shown.map(({ index }) => caseCard(task, choices, index)));
}

const notes = (pairs) => pairs.map(([name, text]) => note(name, text));

// Its content is made when it is opened: a board may have hundreds of systems.
function folded(summary, content) {
  const ontoggle = () => details.childElementCount > 1 || details.append(html("div", {}, content()));
  const details = html("details", { ontoggle }, html("summary", {}, summary));
  return details;
}

function caseCard(task, { own, rivals, metric, winner }, index) {
  const example = task.examples[index];
  const dialogue = task.dialogues.get(example.dialogue);
  const turn = dialogue.turns[example.turn];
  const row = (kind, label, ...content) =>
    html("div", { class: `row ${kind}` }, html("div", { class: "who" }, label), html("div", {}, content));
  const output = (run) => row(run === own ? "output own" : "output",
    [run.name, run.seed !== own.seed && ` (seed ${run.seed})`],
    scoreBadge(run.scores[metric]?.[index], metric), " ",
    html("span", { class: "text" }, withMarks(task.texts[run.outputs[index]], run.unsupported[index] ?? [])));
  const merit = (run) => (run === winner ? Infinity : meritOf(run, metric, index));
  const others = [...rivals].sort((a, b) => merit(b) - merit(a));
  // Beside the gold stands what else is known of its turn, unless the system was given that.
  const [gold, aside] = example.gold === null
    ? [turn.text, !example.given.length && notes(turn.labels)]
    : [example.gold, turn.speaker === "bot" && !own.dialogues && note("said", turn.text)];
  return html("article", { class: "case", lang: dialogue.language },
    context(dialogue, example.turn, task.labelled),
    html("div", {},
      example.given.length && row("given", "given", notes(example.given)),
      row("gold", own.dialogues ? "expected" : "gold", html("span", { class: "text" }, gold), aside),
      [own, ...others.slice(0, RIVALS_SHOWN)].map(output),
      own.dialogues && folded("the whole conversation", () => dialogue.turns.map((one) => line(one))),
      others.length > RIVALS_SHOWN &&
        folded(counted(others.length - RIVALS_SHOWN, "more system"), () => others.slice(RIVALS_SHOWN).map(output))));
}

function scoreBadge(score, metric) {
  if (!(score >= 0)) return html("span", { class: "badge none", title: `${metric} does not score this output` }, "–");
  const kind = score >= 0.75 * FULL_SCORE ? "good" : score < 0.25 * FULL_SCORE ? "bad" : "";
  return html("span", { class: `badge ${kind}`, title: metric }, (score / FULL_SCORE).toFixed(3));
}

const line = ({ speaker, text }, ...more) =>
  html("div", { class: "line" }, html("span", { class: "speaker" }, speaker), html("div", {}, text, more));

// The earlier turns as the system had them and, if the turn is the user's, its utterance.
function context(dialogue, number, labelled) {
  const earlier = (turn) => line(turn,
    labelled && turn.labels.map(([name, text]) => name === "act" && html("div", { class: "faint" }, text)));
  const [start, turn] = [Math.max(number - TURNS_SHOWN, 0), dialogue.turns[number]];
  const about = dialogue.about.filter(([, text]) => text);
  const hidden = [...about.map(([name]) => name), start && counted(start, "earlier turn")].filter(Boolean);
  return html("div", { class: "context" },
    html("div", { class: "faint place" }, `${dialogue.id}, turn ${number}`),
    hidden.length && folded(hidden.join(", "), () => [notes(about), dialogue.turns.slice(0, start).map(earlier)]),
    dialogue.turns.slice(start, number).map(earlier),
    turn.speaker === "user" && line({ speaker: turn.speaker, text: html("b", {}, turn.text) }));
}
