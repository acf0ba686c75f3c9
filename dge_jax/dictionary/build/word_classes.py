"""The closed classes of English words, as token keys."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = _words("a an the")
PARTICLES = _words(
    "about across after against ahead along apart around as at away back by down for forward from in into "
    "of off on onto out over through to together under up upon with"
)
AUXILIARIES = _words(
    "am are be been being is was were 'm 're 's 've 'd 'll can ca could may might must shall should will wo "
    "would do does did have has had"
)
PRONOUNS = _words(
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself "
    "she her hers herself it its itself they them their theirs themselves"
)
NEGATIONS = _words("no not n't never none nobody nothing nowhere neither nor cannot without")
NUMBERS = _words(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand "
    "million billion trillion hundreds thousands millions billions dozen dozens half twice first second "
    "third fourth fifth sixth seventh eighth ninth tenth"
)
FUNCTION_WORDS = (
    ARTICLES
    | PARTICLES
    | AUXILIARIES
    | PRONOUNS
    | NEGATIONS
    | _words(
        "and or but if so than then that this these those there some any all what which who whom whose "
        "when where why how"
    )
)
