"""Small corpus files, written for these tests."""

from coref_opt.corpus.files import read_corpus

CONLLU = """\
# newdoc id = harbour
# global.Entity = eid-etype-head-other
# sent_id = harbour-1
# speaker = Inés
# addressee = Olaf
# text = Inés habló del barco ayer que arregló
1	Inés	Inés	PROPN	_	Gender=Fem|Number=Sing	2	nsubj	2:nsubj	Entity=(e1-person-1-gstype:spec)
2	habló	hablar	VERB	_	_	0	root	0:root	_
3-4	del	_	_	_	_	_	_	_	_
3	de	de	ADP	_	_	5	case	5:case	_
4	el	el	DET	_	_	5	det	5:det	Entity=(e2[1/2]-object-2
5	barco	barco	NOUN	_	Number=Sing	2	obl	2:obl	Entity=e2[1/2])|Gloss=a boat
6	ayer	ayer	ADV	_	_	2	advmod	2:advmod	_
7	que	que	PRON	_	_	8	obj	8:obj	Entity=(e2[2/2]-object-2
7.1	_	_	PRON	_	_	_	_	8:nsubj	Entity=(e1-person-1)
8	arregló	arreglar	VERB	_	_	5	acl	5:acl	Entity=e2[2/2])|SpaceAfter=No

# sent_id = harbour-2
# text = La vela los cubre
1	La	el	DET	_	_	2	det	2:det	Bridge=e2<e3:part|Entity=(e3-object-2
2	vela	vela	NOUN	_	_	4	nsubj	4:nsubj	Entity=e3)
3	los	él	PRON	_	_	4	obj	4:obj	Entity=(e4--1)|SplitAnte=e1<e4,e2<e4
4	cubre	cubrir	VERB	_	_	0	root	0:root	_

"""

CONLL = """\
#begin document (nw/mill); part 000
nw/mill	0	0	Zoë	NNP	(TOP(S(NP*)	-	-	-	Ann	(PERSON)	(ARG0*)	(7)
nw/mill	0	1	sold	VBD	(VP*	sell	01	1	Ann	*	(V*)	-
nw/mill	0	2	her	PRP$	(NP*	-	-	-	Ann	*	(ARG1*	(3|(7)
nw/mill	0	3	mill	NN	*))))	-	-	-	Ann	*	*)	3)

nw/mill	0	0	It	PRP	(TOP(S(NP*)	-	-	-	Bo	*	(3)
nw/mill	0	1	leaked	VBD	(VP*)))	-	-	-	Bo	*	-

#end document
"""

JSONLINES = (
    '{"doc_key": "mill_0", "sentences": [["Zoë", "sold", "her", "mill"], ["It", "leaked"]], '
    '"speakers": [["Ann", "Ann", "Ann", "Ann"], ["-", "-"]], '
    '"clusters": [[[0, 0], [2, 2]], [[2, 3], [4, 4]]]}\n'
)

SAMPLES = {"conllu": CONLLU, "conll": CONLL, "jsonlines": JSONLINES}


def save(folder, content, name="input.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_one(folder, content, **options):
    [document] = read_corpus(save(folder, content), **options)
    return document


def spans(document):
    return sorted([mention.spans for mention in entity.mentions] for entity in document.entities)


def texts(document):
    return [[document.text(mention) for mention in entity.mentions] for entity in document.entities]


def content(document):
    """All that a reader makes of a file, without where it came from."""
    return (
        document.id,
        document.tokens,
        document.sentences,
        sorted(entity.mentions for entity in document.entities),
        document.named_entities,
        document.roles,
    )


def conllu(*miscs, fields="eid-etype-head-other"):
    """One sentence whose words all depend on the first, with these MISC columns. Word n is on line n + 2."""
    rows = [f"{n}\tw{n}\t_\tX\t_\t_\t{min(n - 1, 1)}\tdep\t_\t{misc}" for n, misc in enumerate(miscs, 1)]
    return "\n".join(["# newdoc id = d", f"# global.Entity = {fields}", *rows, "", ""])


def conll(*cells, header="#begin document (d); part 000"):
    """One sentence with this coreference column. Token n, counted from 0, is on line n + 2."""
    rows = [f"d\t0\t{n}\tw{n}\t{cell}" for n, cell in enumerate(cells)]
    return "\n".join([header, *rows, "", "#end document", ""])
