"""Word lists that only the identifier's features need, as token keys."""

from paracore.text.wordlists import word_set


def listed(text: str) -> list[str]:
    return text.split()


# Words that can stand for a negation in a rewording: "did not come" and "failed to come".
IMPLIED_NEGATIONS = word_set("""
    fail refuse decline deny lack unable impossible avoid stop prevent forbid prohibit ban reject unlikely
    unavailable unknown unclear except little few rarely seldom nor
""")
MODALS = {
    word: kind
    for kind, names in {
        "possible": "can could may might",
        "future": "will would shall",
        "needed": "must should ought need",
    }.items()
    for word in names.split()
}
PERSONS = {
    word: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself",
        "he him his himself",
        "she her hers herself",
        "they them their theirs themselves",
    )
    for word in forms.split()
}
SPELLED_OUT = {
    "n't": "not",
    "cannot": "can not",
    "'m": "am",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'d": "would",
    "wo": "will",
    "ca": "can",
    "dont": "do not",
    "doesnt": "does not",
    "didnt": "did not",
    "isnt": "is not",
    "cant": "can not",
    "%": "percent",
    "&": "and",
    "$": "dollar",
    "€": "euro",
    "£": "pound",
}
AUXILIARY_LEMMAS = {
    word: forms.split()[0]
    for forms in ("be am is are was were been being", "do does did doing done", "have has had having", "a an")
    for word in forms.split()
}
# Opposites that WordNet lacks, most of them outside its four parts of speech.
OPPOSITES = [
    tuple(pair.split("/"))
    for pair in listed("""
    before/after above/below over/under up/down in/out on/off to/from for/against inside/outside more/less
    more/fewer most/least all/some all/few many/few always/sometimes always/rarely often/rarely enter/leave
    rise/drop increase/reduce increase/fall raise/cut raise/reduce approve/reject accept/decline
    allow/forbid allow/ban start/end start/finish start/stop begin/finish open/shut love/dislike like/hate
    pass/reject save/spend send/receive give/receive add/remove add/delete arrive/depart ask/answer
    teach/learn buy/sell
""")
]
