"""The flags that settle how a file is read, shared by every job that reads one."""

from absl import flags as absl_flags

from paracore.readers.options import QUOTINGS, ReadOptions

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


def define_reader_flags(flags: absl_flags.FlagValues, *, tables: bool = True) -> None:
    """A job that reads only running text passes `tables=False` and gets `--encoding` alone."""
    absl_flags.DEFINE_string("encoding", None, "The input's encoding, if detection fails.", flag_values=flags)
    if not tables:
        return
    absl_flags.DEFINE_list(
        "columns", [], "Names or numbers: TEXT, A,B[,LABEL] or PHRASE,PARAPHRASE[,SCORE].", flag_values=flags
    )
    absl_flags.DEFINE_string(
        "separator",
        None,
        "tab, comma, semicolon, any other text, or none for plain lines.",
        flag_values=flags,
    )
    absl_flags.DEFINE_bool(
        "header", None, "The table has a header; --no-header: it has none.", flag_values=flags
    )
    absl_flags.DEFINE_enum("quoting", None, QUOTINGS, "none: quotes are ordinary text.", flag_values=flags)
    absl_flags.DEFINE_string("sheet", None, "The sheet to read, if an xlsx has several.", flag_values=flags)


def read_options(flags: absl_flags.FlagValues) -> ReadOptions:
    if "columns" not in flags:
        return ReadOptions(encoding=flags.encoding)
    return ReadOptions(
        encoding=flags.encoding,
        separator=_SEPARATORS.get(flags.separator, flags.separator),
        header=flags.header,
        quoting=flags.quoting,
        columns=tuple(flags.columns),
        sheet=flags.sheet,
    )
