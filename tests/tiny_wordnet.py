"""Writes a few made-up synsets in the layout of WordNet's database."""

LETTERS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
KEY_NUMBERS = {"noun": 1, "verb": 2, "adj": 3, "adv": 4}
LINE = 120
# Each word with how often it was tagged in that sense. A lemma's senses rank in the order of this list.
SYNSETS = {
    "noun": [
        {"car": 50, "automobile": 10},
        {"railcar": 1, "car": 0},
        {"child": 40, "kid": 20},
        {"saw": 1, "handsaw": 1},
        {"Paris": 9, "City_of_Light": 1},
        {"coffee_shop": 2, "cafe": 2},
        {"glass": 5},
    ],
    "verb": [{"buy": 60, "purchase": 20}, {"sell": 40}, {"see": 200}, {"choose": 30, "select": 20}],
    "adj": [{"big": 50, "large(a)": 50}, {"small": 50}],
    "adv": [{"quickly": 9, "rapidly": 9}],
}
# The first words of these synsets are opposites.
OPPOSITES = {("verb", 0): 1, ("verb", 1): 0, ("adj", 0): 1, ("adj", 1): 0}
IRREGULAR = {"noun": "children child\n", "verb": "bought buy\nchose choose\nsaw see\n", "adj": "bigger big\n"}


def write_wordnet(folder):
    folder.mkdir(parents=True, exist_ok=True)
    counts = []
    for pos, synsets in SYNSETS.items():
        letter, senses = LETTERS[pos], {}
        data = ["  1 A licence stands here.".ljust(LINE - 1)]
        for at, words in enumerate(synsets):
            other = OPPOSITES.get((pos, at))
            pointers = "000" if other is None else f"001 ! {LINE * (other + 1):08d} {letter} 0101"
            frames = " 02 + 08 00 + 02 02" if pos == "verb" else ""
            head = f"{LINE * (at + 1):08d} 03 {letter} {len(words):02x} {' 0 '.join(words)} 0"
            data.append(f"{head} {pointers}{frames} | a gloss".ljust(LINE - 1))
            for word, count in words.items():
                lemma = word.lower().partition("(")[0]
                senses.setdefault(lemma, []).append(f"{LINE * (at + 1):08d}")
                counts.append(f"{lemma}%{KEY_NUMBERS[pos]}:03:{at:02d}:: {len(senses[lemma])} {count}\n")
        index = [
            f"{lemma} {letter} {len(ids)} 1 @ {len(ids)} 0 {' '.join(ids)}  \n"
            for lemma, ids in senses.items()
        ]
        (folder / f"data.{pos}").write_text("\n".join(data) + "\n")
        (folder / f"index.{pos}").write_text("".join([data[0] + "\n", *sorted(index)]))
        (folder / f"{pos}.exc").write_text(IRREGULAR.get(pos, ""))
    (folder / "cntlist.rev").write_text("".join(counts))
    return folder
