"""The closed classes of English words, as token keys."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = word_set("a an the")
AUXILIARIES = word_set("""
    am are be been being is was were 'm 're 's 've 'd 'll can ca could may might must shall should will wo
    would do does did have has had
""")
CONJUNCTIONS = word_set("and or nor vs versus &")
OUTRIGHT_NEGATIONS = word_set("not n't cannot no never none nobody nothing nowhere neither nor without")
# "Nor" only carries on a negation that has been counted.
NEGATIONS = OUTRIGHT_NEGATIONS - {"nor"} | word_set("hardly scarcely barely")
PARTICLES = word_set("""
    about across after against ahead along apart around as at away back by down for forward from in into
    of off on onto out over through to together under up upon with
""")
PREPOSITIONS = word_set("""
    of in on at to for from by with about as into onto over under through between among during before after
    above below against upon within than near since until
""")
PRONOUNS = word_set("""
    i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
""")
QUESTION_WORDS = word_set("what which who whom whose when where why how")
_CORE = ARTICLES | AUXILIARIES | PRONOUNS | QUESTION_WORDS
_CORE |= word_set("and or but if so than then that this these those there some any")

# Stored identifiers were trained on exactly these, so a change would shift their probabilities.
FUNCTION_WORDS = (_CORE | PREPOSITIONS) - word_set("ourselves yourselves near since until") | word_set("""
    each every such another one someone something anyone anything here doing having up down out off because
    while though although also just very too not n't no whether
""")
# Those that no dictionary should replace, unlike "very" or "although".
GRAMMATICAL_WORDS = _CORE | PARTICLES | OUTRIGHT_NEGATIONS | {"all"}
# With quantifiers, connectives and greetings, and less those that are also names.
STOP_WORDS = (FUNCTION_WORDS | PREPOSITIONS | NEGATIONS) - word_set("will may down near") | word_set("""
    according across all along already always anybody around behind besides beyond both despite either else
    even ever everybody everyone everything except few hello hence hey hi however inside instead least less
    many maybe meanwhile more moreover most much nevertheless nor now often oh ok okay once only other others
    otherwise outside per perhaps please rather several somebody sometimes soon sorry still thanks therefore
    throughout thus today together tomorrow tonight toward towards unless unlike via whatever whenever whereas
    wherever whoever yes yesterday yet
""")

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
# Each in digits.
NUMBER_WORDS = {
    **{word: str(value) for value, word in enumerate(_UNITS.split())},
    **{word: f"{tens}0" for tens, word in enumerate(_TENS.split(), 2)},
    **{word: f"{rank}th" for rank, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(value) for word, value in _SCALES.items()},
    "dozen": "12",
}
