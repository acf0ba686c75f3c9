"""Words that often open an English sentence, where a capital does not make them a name."""

_FUNCTION_WORDS = """
a about above according across after against all along already also although always am among an and another
any anybody anyone anything are around as at be because been before behind being below besides between
beyond both but by ca can cannot could despite did do does during each either else even ever every everybody
everyone everything except few for from had has have having he hello hence her here hers hey hi him his how
however i if in inside instead into is it its just least less many maybe me meanwhile might mine more
moreover most much must my neither never nevertheless no nobody none nor not nothing now of off often oh ok
okay on once one only onto or other others otherwise our out outside over per perhaps please rather several
shall she should since so some somebody someone something sometimes soon sorry still such than thanks that
the their them then there therefore these they this those though through throughout thus to today together
tomorrow tonight too toward towards under unless unlike until up upon us very via was we were what whatever
when whenever where whereas wherever whether which while who whoever whom whose why with within without wo
would yes yesterday yet you your
"""
# Verbs of instructions and requests, which come straight before a name as often as not ("Install Docker").
_OPENERS = """
actual add allow apparent apply ask assume avoid build buy call cancel change check choose clear click close
compare configure confirm connect consider contact convert copy create current dear define delete deploy
describe disable download earlier edit enable ensure enter eventual explain export final find first fix
follow get give go help imagine import include initial install keep last later launch learn leave let list
load log look make may meet move need next note open pass paste pay pick press previous provide put read
real recent refresh register reinstall remember remove rename replace reset restart restore retry return
review run save say see select send set share show sign specify start stop submit suggest suppose switch
take tap tell test thank try turn type unfortunate uninstall update upgrade upload use usual verify view
visit wait want watch well will write
"""
_COMMON = """
access account analyst answer authority bad best better big business change child children company cost
critic customer data day default delivery doctor early employee error event example expert family file food
good government great high important investor large life local long love low man men money new official old
order parent part password payment people plan police price problem question rain report request research
researcher resident result sale scientist service setting small student support teacher thing time user
value voter warning water woman women work worker
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_OPENER_STEMS = frozenset(_OPENERS.split())
_COMMON_STEMS = frozenset(_COMMON.split())
_ENDINGS = (
    ("", ""),
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", ""),
    ("d", ""),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
)


def _has_stem(key: str, stems: frozenset[str]) -> bool:
    return any(key.endswith(ending) and key.removesuffix(ending) + tail in stems for ending, tail in _ENDINGS)


def is_opener(key: str) -> bool:
    """Whether the word is no part of a name that follows it, as "Is" and "Install" are and "New" is not."""
    return key in FUNCTION_WORDS or _has_stem(key, _OPENER_STEMS)


def is_ordinary(key: str) -> bool:
    """A small stand-in for a real vocabulary."""
    return is_opener(key) or _has_stem(key, _COMMON_STEMS)
