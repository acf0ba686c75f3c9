"""Vale's substitution rules. A pattern that spells out a few phrases becomes them, so that they inflect."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dge_jax.terms.entries import Term, warn_of
from paracore.errors import UserError
from paracore.readers import ReadOptions, read_text

_MOST_PHRASES = 64
_ATOM = re.compile(r"\(\?:|[(|)?]|\[[\w '’]+\]|\\[^\w\s]|[^\\\[\]{}*+.^$]")
_PROSE_SCOPES = {"text", "sentence", "paragraph"}


class _UnusableRuleError(Exception):
    """Says why a rule cannot be honoured."""


def _spelled_out(pattern: str) -> list[str]:
    """Every phrase of a pattern that has only groups, choices and options; otherwise none."""
    bare = pattern.removeprefix(r"\b").removesuffix(r"\b")
    atoms = _ATOM.findall(bare)
    if "".join(atoms) != bare or re.search(r"\(\?(?!:)|\?\?", bare):
        return []
    # For each open group, its choices; for each choice, what can stand at each of its places.
    groups: list[list[list[list[str]]]] = [[[]]]
    for atom in ["(", *atoms, ")"]:
        places = groups[-1][-1]
        if atom in ("(", "(?:"):
            groups.append([[]])
        elif atom == "|":
            groups[-1].append([])
        elif atom == "?":
            places[-1] = [*places[-1], ""]
        elif atom == ")":
            phrases = ("".join(parts) for choice in groups.pop() for parts in itertools.product(*choice))
            groups[-1][-1].append(list(itertools.islice(phrases, _MOST_PHRASES + 1)))
            if len(groups[-1][-1][-1]) > _MOST_PHRASES:
                return []
        else:
            places.append(list(atom[1:-1]) if atom[0] == "[" else [atom[-1]])
    return list(dict.fromkeys(" ".join(phrase.split()) for phrase in groups[0][0][0] if phrase.strip()))


def _compiled(pattern: str, match_case: bool) -> re.Pattern[str]:
    if re.search(r"\[:\w+:\]", pattern):
        raise _UnusableRuleError("a POSIX class")
    try:
        return re.compile(pattern, 0 if match_case else re.IGNORECASE)
    except re.error as error:
        raise _UnusableRuleError(error.msg) from error


def _is_set(rule: dict[str, Any], name: str) -> bool:
    return str(rule.get(name)).lower() in ("true", "yes")


def _terms(rule: dict[str, Any], key: str, value: Any) -> Iterator[Term]:
    if not isinstance(value, str):
        raise _UnusableRuleError("its replacement is not text")
    match_case = not _is_set(rule, "ignorecase") and not key.startswith("(?i)")
    key = key.removeprefix("(?i)")
    pattern = _compiled(key if _is_set(rule, "nonword") else rf"\b(?:{key})\b", match_case)
    _compiled(key, match_case)
    groups = [int(number) for number in re.findall(r"\$(\d)", value)]
    if max(groups, default=0) > pattern.groups:
        raise _UnusableRuleError("its replacement names a group that it lacks")
    listed = rule.get("exceptions") or []
    exceptions = tuple(phrase for one in listed for phrase in _spelled_out(one) or [one])
    news = [new.strip().replace(r"\|", "|") for new in re.split(r"(?<!\\)\|", value)]
    # Some styles write a replacement as a pattern too, to say what is already right.
    if any(re.search(r"\(\?|\\[bswd]|\w\?(?!$)|s\?$", new) for new in news):
        news = _spelled_out(value.removeprefix("(?i)"))
    in_word = _is_set(rule, "nonword") and not key.startswith(r"\b") and key.isalpha()
    phrases = [] if groups or in_word else _spelled_out(key)
    for phrase in phrases or [key]:
        own = tuple(new.replace("(s)", "s" * (bool(phrases) and phrase.endswith("s"))) for new in news)
        yield Term(phrase, own, (), match_case, exceptions, pattern=None if phrases else pattern)


def _read_rule(path: Path, options: ReadOptions | None) -> dict[str, Any]:
    import yaml

    try:
        # The base loader keeps "no" and "1.10" as they are written.
        rule = yaml.load(read_text(path, options), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise UserError(f"{path}: is not valid YAML ({' '.join(str(error).split())[:200]})") from error
    return rule if isinstance(rule, dict) else {}


def _objection(rule: dict[str, Any]) -> str:
    scope = rule.get("scope") or "text"
    if rule.get("extends") != "substitution":
        return f"extends {rule['extends']}" if "extends" in rule else "no Vale rule"
    if not isinstance(rule.get("swap"), dict):
        return "no swap"
    if not isinstance(rule.get("exceptions") or [], list):
        return "its exceptions are no list"
    if _PROSE_SCOPES.isdisjoint(map(str, scope if isinstance(scope, list) else [scope])):
        return f"scope {scope}"
    return "pos" if rule.get("pos") else ""


def read_vale(path: Path, options: ReadOptions | None) -> list[Term]:
    files = sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]
    if not files:
        raise UserError(f"{path}: holds no Vale rule (*.yml)")
    terms, unusable = list[Term](), []
    for file in files:
        rule, name = _read_rule(file, options), file.relative_to(path) if path.is_dir() else file.name
        if objection := _objection(rule):
            unusable.append(f"{name} ({objection})")
        for key, value in () if objection else rule["swap"].items():
            try:
                terms += list(_terms(rule, key, value))
            except _UnusableRuleError as error:
                unusable.append(f"{name}, {key} ({error})")
    warn_of(str(path), "not honoured", unusable, most=None)
    return terms
