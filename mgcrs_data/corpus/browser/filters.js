// The corpus, and the dialogues and turns that pass the controls.
const TOPICS_OFFERED = 100;
const TEXT_FIELDS = ["search", "topic"];
const SELECTS = ["type", "goal", "split", "corpus"];

const [{ types, opening }, ...rows] = JSON.parse(byId("data").textContent);
byId("data").remove();
const repeats = new Map();
const dialogues = rows.map(([id, corpus, language, split, situation, profile, botProfile, turnRows]) => {
  const turns = turnRows.map(([speaker, text, acts, items, triples, updates]) => ({
    speaker, text, items, triples, updates,
    acts: acts.map(([type, goal, topic, attributes, provenance]) =>
      ({ type: types[type], goal, topic, attributes, provenance })),
  }));
  repeats.set(id, (repeats.get(id) ?? 0) + 1);
  return {
    id, situation, profile, botProfile, turns,
    key: repeats.get(id) > 1 ? `${id}~${repeats.get(id)}` : id, // A corpus with errors may repeat an id.
    corpus: `${corpus} (${language})`,
    split: split ?? "unsplit",
    path: turns.map((turn) => turn.acts[0]?.type),
  };
});
const acts = dialogues.flatMap((d) => d.turns.flatMap((turn) => turn.acts));
const labelled = new Set(acts.map((act) => act.type));
const shownTypes = types.filter((type) => labelled.has(type));
const topics = [...new Set(acts.map((act) => act.topic))].filter(Boolean).sort()
  .map((name) => ({ name, folded: fold(name).trim() }));

const itemText = ([name, id]) => (id ? `${name} (${id})` : name);

// Joined by what nobody types, so that no phrase runs from one field into the next.
function turnText({ text, acts, items }) {
  for (const { goal, topic, attributes } of acts) text += `\0${goal ?? ""}\0${topic ?? ""}\0${attributes.join("\0")}`;
  for (const item of items) text += `\0${itemText(item)}`;
  return text;
}

function mentions(dialogue, term) {
  dialogue.text ??= fold([dialogue.id, ...dialogue.turns.map(turnText)].join("\0"));
  return dialogue.text.includes(term);
}

// The topic of this name or, while there is none, all whose names hold the text. Offers the latter.
function topicsNamed(text) {
  const wanted = fold(text).trim();
  const similar = topics.filter(({ folded }) => folded.includes(wanted));
  const exact = similar.filter(({ folded }) => folded === wanted);
  byId("topics").replaceChildren(...similar.slice(0, TOPICS_OFFERED).map(({ name }) => new Option(name)));
  return wanted ? new Set((exact.length ? exact : similar).map(({ name }) => name)) : null;
}

// Sets the controls from the address, and gives the dialogues that pass them.
function filtered(state) {
  for (const id of TEXT_FIELDS) if (byId(id).value !== (state[id] ?? "")) byId(id).value = state[id] ?? "";
  const [type, goal, split, corpus] = SELECTS.map((id) => choose(byId(id), state[id]));
  const terms = termsOf(state.search ?? "", (phrase) => dialogues.some((d) => mentions(d, phrase)));
  const named = topicsNamed(state.topic ?? "");
  const [from, to] = [state.from, state.to].every((one) => labelled.has(one)) ? [state.from, state.to] : [];
  const withAct = (test) => (d, n) => d.turns[n].acts.some(test);
  const tests = {
    search: terms.length && ((d, n) => terms.some((term) => fold(turnText(d.turns[n])).includes(term))),
    transition: from && ((d, n) => d.path[n] === from && d.path[n + 1] === to),
    topic: named && withAct((act) => named.has(act.topic)),
    goal: goal && withAct((act) => act.goal === goal),
    type: type && withAct((act) => act.type === type),
  };
  const passes = (d, test) => !test || d.turns.some((_, n) => test(d, n));
  const pool = dialogues.filter((d) =>
    (!split || d.split === split) && (!corpus || d.corpus === corpus) &&
    [tests.type, tests.goal, tests.topic].every((test) => passes(d, test)) &&
    terms.every((term) => mentions(d, term)));
  // A type or a goal covers many turns, so it points at them only if nothing narrower does.
  const narrow = [tests.search, tests.transition, tests.topic].filter(Boolean);
  const pointing = narrow.length ? narrow : [tests.goal || tests.type].filter(Boolean);
  const hitsIn = (d) => [...d.turns.keys()].filter((n) => pointing.some((test) => test(d, n)));
  return { pool, found: pool.filter((d) => passes(d, tests.transition)), terms, named, from, to, hitsIn };
}
