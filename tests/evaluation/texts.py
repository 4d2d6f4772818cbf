"""Tiny CoNLL-U files from one line of text."""

from itertools import count

from coref_opt.corpus.files import read_corpus


def conllu(text, name="d"):
    """A token is `form` or `form/brackets`, `form@deps` is an empty node, and ` | ` ends a sentence."""
    lines = [f"# newdoc id = {name}" if name else "# newdoc", "# global.Entity = eid-head"]
    for number, sentence in enumerate(text.split(" | "), 1):
        lines.append(f"# sent_id = {number}")
        word, empty = 0, count(1)
        for token in sentence.split():
            node, _, brackets = token.partition("/")
            form, is_empty, deps = node.partition("@")
            if not is_empty:
                word, empty = word + 1, count(1)
            node_id = f"{word}.{next(empty)}" if is_empty else str(word)
            misc = f"Entity={brackets}" if brackets else "_"
            lines.append("\t".join([node_id, form, *"______", deps or "_", misc]))
        lines.append("")
    return "\n".join(lines) + "\n"


def write(path, *texts, **named):
    path.write_text("".join([*map(conllu, texts), *(conllu(text, name) for name, text in named.items())]))
    return path


def document(path, text):
    [only] = read_corpus(write(path, text))
    return only
