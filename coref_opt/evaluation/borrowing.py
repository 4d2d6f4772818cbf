"""What a response without syntax takes from its key: heads, and the parents of zeros."""

from __future__ import annotations

from bisect import bisect

from msgspec.structs import replace

from coref_opt.corpus.document import Document
from coref_opt.corpus.heads import find_head
from coref_opt.evaluation.places import Site, document_places, entity_sites, word_number, word_place, words_only


def with_syntax_of(key: Document, entities: list[list[Site]]) -> list[list[Site]]:
    """Give mentions on the key's words their heads. As in the CRAC shared task, a zero follows its parent."""
    places, starts = document_places(key), [sentence.start for sentence in key.sentences]
    token_at = {place: token for token, place in enumerate(places)}
    head_of = {words_only(site.nodes): site.head for entity in entity_sites(key) for site in entity}

    def parsed(site: Site) -> Site:
        words = words_only(site.nodes)
        if words and words in head_of:
            return replace(site, head=head_of[words])
        if words and words[-1] in token_at:
            return replace(site, head=places[find_head(key.tokens, ((token_at[words[0]], token_at[words[-1]]),))])
        parent = token_at.get(word_place(word_number(site.head) - 1))
        if words or parent is None:
            return site
        return replace(site, dependencies=frozenset({(bisect(starts, parent), key.tokens[parent].node_id, "")}))

    return [list(map(parsed, entity)) for entity in entities]
