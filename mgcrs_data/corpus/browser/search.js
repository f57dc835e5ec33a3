// Matching ignores letter case, character width, the shape of apostrophes and the amount of space.
const fold = (text) =>
  text.normalize("NFKC").toLowerCase().replaceAll("ς", "σ").replace(/[‘’]/g, "'").replace(/\s\s+|[^\S ]/g, " ");
const graphemes = new Intl.Segmenter();

// What a query looks for: itself as a phrase if `occurs` finds that, else its words and "quoted phrases".
function termsOf(query, occurs) {
  const whole = fold(query).trim();
  const parts = [...whole.matchAll(/["“”]([^"“”]+)["“”]?|\S+/g)];
  if (parts.length > 1 && !parts.some(([, quoted]) => quoted) && occurs(whole)) return [whole];
  return parts.map(([word, quoted]) => quoted?.trim() || word);
}

// Folding changes lengths, as from … to three dots, so each folded character remembers where it came from.
function marked(text, terms) {
  const present = terms.filter((term) => fold(text).includes(term));
  if (!present.length) return [text];
  let folded = "";
  const origins = [];
  for (const { segment, index } of graphemes.segment(text)) {
    const own = fold(segment).slice(origins.at(-1)?.space && /^\s/.test(segment) ? 1 : 0);
    folded += own;
    while (origins.length < folded.length) {
      origins.push({ start: index, end: index + segment.length, space: own.endsWith(" ") });
    }
  }
  const spans = [];
  for (const term of present) {
    for (let at = folded.indexOf(term); at >= 0; at = folded.indexOf(term, at + term.length)) {
      spans.push([origins[at].start, origins[at + term.length - 1].end]);
    }
  }
  return withMarks(text, spans);
}
