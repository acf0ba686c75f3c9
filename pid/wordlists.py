"""Closed classes of English words, as token keys."""


def listed(text: str) -> list[str]:
    return text.split()


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
    a an the this that these those some any each every such another
    i me my mine myself we us our ours you your yours yourself he him his himself she her hers herself
    it its itself they them their theirs themselves one someone something anyone anything there here
    am is are was were be been being do does did doing have has had having 's 're 've 'll 'd 'm
    can could will would shall should may might must ca wo
    of in on at to for from by with about as into onto over under up down out off through between among
    during before after above below against upon within
    and or but if so than then because while though although also just very too not n't no
    what which who whom whose when where why how whether
""")
NEGATIONS = _words("not no never none nobody nothing nowhere neither without hardly scarcely barely")
# Words that can stand for a negation in a rewording: "did not come" and "failed to come".
IMPLIED_NEGATIONS = _words("""
    fail refuse decline deny lack unable impossible avoid stop prevent forbid prohibit ban reject unlikely
    unavailable unknown unclear except little few rarely seldom nor
""")
QUESTION_WORDS = _words("what which who whom whose when where why how")
CONJUNCTIONS = _words("and or nor vs versus &")
ARTICLES = _words("a an the")
PREPOSITIONS = _words("""
    of in on at to for from by with about as into onto over under through between among during before after
    above below against upon within than near since until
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
NUMBER_WORDS = {
    **{
        word: str(value)
        for value, word in enumerate(
            listed("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty
""")
        )
    },
    **{
        word: f"{tens}0"
        for tens, word in enumerate(["thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"], 3)
    },
    **{
        word: f"{rank}th"
        for rank, word in enumerate(
            listed("""
    first second third fourth fifth sixth seventh eighth ninth tenth
"""),
            1,
        )
    },
    "hundred": "100",
    "thousand": "1000",
    "million": "1000000",
    "billion": "1000000000",
    "trillion": "1000000000000",
    "dozen": "12",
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
