"""A glossary on the treebank's dev file, whose lemmas and tags say what should match and in which form.

usage: DGE_DATA=... python -m benchmarks.quality.terms_treebank
"""

from collections import Counter

from dge_jax import Glossary
from dge_jax.terms.entries import Term
from recipes.grammar.treebank import sentences

# Each lemma with every form of its replacement. Over half of the lemmas can be another part of speech too.
NOUNS = """
bill invoice invoices, call conversation conversations, place location locations, work job jobs,
price cost costs, deal agreement agreements, book volume volumes, change revision revisions,
question query queries, plan scheme schemes, order purchase purchases, report study studies,
name title titles, issue problem problems, store shop shops, car vehicle vehicles, child kid kids,
company firm firms, customer client clients, guy man men, city town towns, picture image images,
experience encounter encounters, answer reply replies, meeting session sessions, doctor physician physicians,
employee worker workers, room chamber chambers, attack assault assaults, review appraisal appraisals
"""
VERBS = """
use employ employs employed employed employing, buy purchase purchases purchased purchased purchasing,
help assist assists assisted assisted assisting, need require requires required required requiring,
start begin begins began begun beginning, try attempt attempts attempted attempted attempting,
send transmit transmits transmitted transmitted transmitting, give grant grants granted granted granting,
find discover discovers discovered discovered discovering, want desire desires desired desired desiring,
show display displays displayed displayed displaying, keep retain retains retained retained retaining,
pick choose chooses chose chosen choosing, talk speak speaks spoke spoken speaking,
check verify verifies verified verified verifying, stay remain remains remained remained remaining,
move shift shifts shifted shifted shifting, stop halt halts halted halted halting,
recommend suggest suggests suggested suggested suggesting, receive take takes took taken taking,
provide give gives gave given giving, fix repair repairs repaired repaired repairing,
visit see sees saw seen seeing, love adore adores adored adored adoring, tell inform informs informed informed
informing, leave depart departs departed departed departing, pay settle settles settled settled settling,
attach append appends appended appended appending, hope trust trusts trusted trusted trusting,
run operate operates operated operated operating
"""
_COLUMNS = {"NN": 0, "NNS": 1, "VB": 0, "VBP": 0, "VBZ": 1, "VBD": 2, "VBN": 3, "VBG": 4}
FORMS = {
    (lemma, pos): forms
    for pos, table in (("noun", NOUNS), ("verb", VERBS))
    for lemma, *forms in map(str.split, table.split(","))
}


def counts() -> Counter[str]:
    """A finding is right if the treebank has its lemma and part of speech there, and it has that form."""
    glossary = Glossary([Term(lemma, (forms[0],), (pos,)) for (lemma, pos), forms in FORMS.items()])
    total: Counter[str] = Counter()
    for text, words in sentences("dev"):
        wanted = {
            (word.start, FORMS[key][_COLUMNS[word.tag]])
            for word in words
            if (key := (word.lemma.lower(), word.upos.lower())) in FORMS and word.tag in _COLUMNS
        }
        total["wanted"] += len(wanted)
        for finding in glossary.find(text, "text"):
            is_right = (finding.start, (finding.new or finding.alternatives[0]).lower()) in wanted
            for kind in ["found"] + ["written"] * (finding.new is not None):
                total.update({kind: 1, f"{kind} right": is_right})
    return total


if __name__ == "__main__":
    total = counts()
    print(f"{len(FORMS)} entries, {total['wanted']} words to find")
    for kind in ("found", "written"):
        right = total[f"{kind} right"]
        print(
            f"{kind} {total[kind]}: precision {right / total[kind]:.1%}, recall {right / total['wanted']:.1%}"
        )
