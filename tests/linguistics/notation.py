"""Documents from a short notation, one string a sentence.

A word is `form/UPOS/head/deprel/Feats`, with heads counted from 1 in the sentence, or just its form.
`[x` opens a mention of entity x and `]` closes it. `Ann>Bo:` names speaker and addressee.
"""

from collections import defaultdict

import numpy as np

from coref_opt.corpus.document import NO_HEAD, Document, Entity, Mention, Sentence, Token
from coref_opt.linguistics.constraints import restrictions
from coref_opt.linguistics.discourse import describe


def document(*lines, id="doc"):
    tokens, sentences, mentions = [], [], defaultdict(list)
    for line in lines:
        words, start, opened, speaker, addressee = line.split(), len(tokens), [], "", ""
        if words[0].endswith(":"):
            speaker, _, addressee = words.pop(0)[:-1].partition(">")
        for word in words:
            if word.startswith("["):
                opened.append((word[1:] or f"single-{len(tokens)}-{len(opened)}", len(tokens)))
            elif word == "]":
                entity, first = opened.pop()
                mentions[entity].append(Mention(((first, len(tokens) - 1),), first))
            else:
                tokens.append(_token(word, start))
        sentences.append(Sentence(start, len(tokens), speaker, addressee))
    entities = tuple(Entity(name, tuple(sorted(found))) for name, found in mentions.items())
    return Document(id, tuple(tokens), tuple(sentences), entities)


def discourse(*lines, language="en"):
    text = document(*lines)
    return describe(text, [mention for entity in text.entities for mention in entity.mentions], language)


def kept_apart(setting, *lines, language="en"):
    """The pairs of mentions, in their words, that a setting of the constraints does not allow."""
    described = discourse(*lines, language=language)
    left, right = np.triu_indices(len(described.phrases), 1)
    is_valid = restrictions(described, setting).allows(left, right)
    texts = [described.document.text(phrase.mention) for phrase in described.phrases]
    return [(texts[i], texts[j]) for i, j in zip(left[~is_valid], right[~is_valid], strict=True)]


def _token(word, start):
    form, upos, head, deprel, feats = [*word.split("/"), "", "", "", ""][:5]
    return Token(
        form,
        lemma=form if upos else "",
        upos=upos,
        feats=dict(feature.split("=") for feature in feats.split("|") if feature),
        head=start + int(head) - 1 if head not in ("", "0") else NO_HEAD,
        deprel=deprel,
        is_empty=form == "_",
    )
