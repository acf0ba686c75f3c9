"""Words that often open an English sentence, where a capital does not make them a name."""

from paracore.text.wordlists import STOP_WORDS, word_set

# Verbs of instructions and requests, which come straight before a name as often as not ("Install Docker").
_OPENER_STEMS = word_set("""
actual add allow apparent apply ask assume avoid build buy call cancel change check choose clear click close
compare configure confirm connect consider contact convert copy create current dear define delete deploy
describe disable download earlier edit enable ensure enter eventual explain export final find first fix
follow get give go help imagine import include initial install keep last later launch learn leave let list
load log look make may meet move need next note open pass paste pay pick press previous provide put read
real recent refresh register reinstall remember remove rename replace reset restart restore retry return
review run save say see select send set share show sign specify start stop submit suggest suppose switch
take tap tell test thank try turn type unfortunate uninstall update upgrade upload use usual verify view
visit wait want watch well will write
""")
_COMMON_STEMS = word_set("""
access account analyst answer authority bad best better big business change child children company cost
critic customer data day default delivery doctor early employee error event example expert family file food
good government great high important investor large life local long love low man men money new official old
order parent part password payment people plan police price problem question rain report request research
researcher resident result sale scientist service setting small student support teacher thing time user
value voter warning water woman women work worker
""")
_ENDINGS = [*((ending, "") for ending in ("", "s", "es", "ed", "d", "ing", "ly")), ("ies", "y"), ("ing", "e")]


def _has_stem(key: str, stems: frozenset[str]) -> bool:
    return any(key.endswith(ending) and key.removesuffix(ending) + tail in stems for ending, tail in _ENDINGS)


def is_opener(key: str) -> bool:
    """Whether the word is no part of a name that follows it, as "Is" and "Install" are and "New" is not."""
    return key in STOP_WORDS or _has_stem(key, _OPENER_STEMS)


def is_ordinary(key: str) -> bool:
    """A small stand-in for a real vocabulary."""
    return is_opener(key) or _has_stem(key, _COMMON_STEMS)
