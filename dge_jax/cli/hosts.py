"""The flags that divide a job among hosts."""

from absl import flags as absl_flags

from paracore.errors import UserError
from paracore.training import parallel


def define_flags(flags: absl_flags.FlagValues) -> None:
    absl_flags.DEFINE_string(
        "hosts", None, "Join other hosts: auto (Slurm, TPU VMs), or COORDINATOR:PORT,I/N.", flag_values=flags
    )


def join(flags: absl_flags.FlagValues) -> None:
    """Call before the first use of a device."""
    if flags.hosts == "auto":
        parallel.join_hosts(None, None, None)
    elif flags.hosts:
        coordinator, _, share = flags.hosts.rpartition(",")
        index, count = parse_share("--hosts=COORDINATOR:PORT,I/N", share if coordinator else "")
        parallel.join_hosts(coordinator, count, index)


def parse_share(usage: str, text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and int(index) < int(count)):
        raise UserError(f"write {usage}, with I from 0 to N-1")
    return int(index), int(count)
