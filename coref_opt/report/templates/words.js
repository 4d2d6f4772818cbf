// A problem holds tokens, but not the spaces between them. These are set by the rules of English typography.

const CLINGS_TO_THE_LEFT = /^([.,;:!?)\]}%”’…]+|['’](s|m|d|re|ve|ll)|n['’]t|')$/i;
const CLINGS_TO_THE_RIGHT = /^[([{$£€¿¡“‘„]$/;
const CLINGS_TO_BOTH = /^[-‐/]$/;
const ONE_WORD = /^(gon na|wan na|got ta|can not)$/i;

// Tell for each token whether a space comes before it. A straight quote opens or closes by turns, unless its place tells.
function spacesBefore(sentences) {
  let isInQuote = false;
  const hasLowQuotes = sentences.some((tokens) => tokens.includes("„")); // Then “ closes.
  return sentences.flatMap((tokens) =>
    tokens.map((token) => (hasLowQuotes && token === "“" ? "”" : token)).map((token, place, tokens) => {
      const previous = tokens[place - 1];
      const opened = isInQuote && previous === '"';
      if (token === '"') isInQuote = place === 0 || (place < tokens.length - 1 && !isInQuote);
      if (place === 0) return true;
      return !(
        opened ||
        (token === '"' && !isInQuote) ||
        CLINGS_TO_THE_LEFT.test(token) ||
        CLINGS_TO_THE_RIGHT.test(previous) ||
        [previous, token].some((each) => CLINGS_TO_BOTH.test(each)) ||
        ONE_WORD.test(`${previous} ${token}`)
      );
    }),
  );
}

function mentionWords(view, mention) {
  if (!view.spans?.[mention]) return view.texts?.[mention] ?? `#${mention}`;
  const spaced = ([first, last]) =>
    view.tokens.slice(first, last + 1).map((token, place) => (place && view.spaces[first + place] ? ` ${token}` : token));
  return view.spans[mention].map((range) => spaced(range).join("")).join(" … ");
}
