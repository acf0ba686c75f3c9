"""Every use of several devices or hosts."""

import collections
import contextlib
import itertools
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import jax
import numpy as np
from jax._src import distributed
from jax.experimental import multihost_utils
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from paracore.errors import UserError

AXIS = "devices"
_BATCHES_AHEAD = 2
# A host that dies is noticed by its heartbeat, so a slow one may take as long as it needs.
_PATIENCE_MS = 7 * 24 * 3600 * 1000
_meetings = itertools.count()


class _Placed(NamedTuple):
    """A batch whose rows have been dealt to this host's devices."""

    batch: Any


def join_hosts(coordinator: str | None, processes: int | None, process_id: int | None) -> None:
    """Joins JAX's multi-process runtime. Slurm and TPU VMs supply what is None."""
    on_loopback = coordinator is not None and coordinator.startswith(("127.", "localhost:"))
    given = None not in (coordinator, processes, process_id)
    try:
        jax.distributed.initialize(
            coordinator,
            processes,
            process_id,
            coordinator_bind_address=coordinator if on_loopback else None,
            cluster_detection_method="deactivate" if given else None,
        )
    except ValueError as error:
        raise UserError(
            f"--hosts found no cluster ({error}); outside Slurm and TPU VMs, write COORDINATOR:PORT,I/N"
        ) from error


def is_leader() -> bool:
    return jax.process_index() == 0


def wait_for_all_hosts(name: str) -> None:
    with together(name):
        pass


@contextlib.contextmanager
def together(name: str) -> Iterator[None]:
    """No host leaves the block before all have ended it, and one's mistake is raised on all.

    They meet at the coordinator, since a first collective on the devices waits only 30 seconds.
    """
    if jax.process_count() == 1:
        yield
        return
    client: Any = distributed.global_state.client
    key, outcome = f"paracore/{next(_meetings)}/{name}", "done"
    try:
        yield
    except BaseException as error:
        outcome = f"host {jax.process_index()}: {str(error) or type(error).__name__}"
        raise
    finally:
        client.key_value_set(f"{key}/{jax.process_index()}", outcome)
    for host in range(jax.process_count()):
        if (outcome := client.blocking_key_value_get(f"{key}/{host}", _PATIENCE_MS)) != "done":
            raise UserError(outcome)
    # Connects the devices while all are here, and not after compilations of unequal length.
    multihost_utils.sync_global_devices(name)


@contextlib.contextmanager
def watching_sigterm() -> Iterator[Callable[[int], bool]]:
    """Yields a test to make at every step. After a SIGTERM to any host, it holds at the same step on all."""
    if distributed.global_state.client:
        # JAX has taken the signal for itself.
        yield multihost_utils.reached_preemption_sync_point
    elif threading.current_thread() is not threading.main_thread():
        yield lambda _: False
    else:
        received: list[int] = []
        usual = signal.signal(signal.SIGTERM, lambda number, _: received.append(number))
        try:
            yield lambda _: bool(received)
        finally:
            signal.signal(signal.SIGTERM, usual)


def own_rows(batch_size: int) -> range:
    """The rows of a global batch that this process feeds to its devices."""
    share = batch_size // jax.process_count()
    return range(jax.process_index() * share, (jax.process_index() + 1) * share)


def across_devices(update: Callable[[Any, Any, Any], Any], constants: Any) -> Callable[[Any, Any], Any]:
    """pmaps `update(state, batch, constants)` over all hosts' devices, reusing the state's memory."""
    mapped = jax.pmap(update, axis_name=AXIS, donate_argnums=0)
    # As an argument, since XLA would copy a closed-over array into each compiled program.
    placed = replicate(constants) if constants else constants
    return lambda state, batch: mapped(state, _place(batch).batch, placed)


def prefetch_to_devices(batches: Iterable[Any]) -> Iterator[Any]:
    """Starts each batch's transfer two steps before `across_devices` needs it."""
    ahead: collections.deque[_Placed] = collections.deque()
    for batch in batches:
        ahead.append(_place(batch))
        if len(ahead) > _BATCHES_AHEAD:
            yield ahead.popleft()
    yield from ahead


def _place(batch: Any) -> _Placed:
    if isinstance(batch, _Placed):
        return batch
    dealt = jax.tree.map(lambda rows: rows.reshape(jax.local_device_count(), -1, *rows.shape[1:]), batch)
    return _Placed(jax.device_put(dealt, NamedSharding(_local_mesh(), PartitionSpec(AXIS))))


def replicate(tree: Any) -> Any:
    count = jax.local_device_count()
    stacked = jax.tree.map(lambda leaf: np.broadcast_to(leaf, (count, *np.shape(leaf))), tree)
    # Placed as pmap places its results, or the second step would compile again.
    return jax.pmap(lambda placed: placed, axis_name=AXIS)(stacked)


def unreplicate(tree: Any) -> Any:
    """A NumPy copy, which outlives the donation of the original."""
    return jax.tree.map(lambda leaf: np.array(np.asarray(leaf.addressable_shards[0].data)[0]), tree)


def over_local_rows(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Jits `function(params, batch)` so that each of this host's devices works on its own rows."""
    if jax.local_device_count() == 1:
        return jax.jit(function)
    rows = PartitionSpec(AXIS)
    return jax.jit(
        jax.shard_map(
            function, mesh=_local_mesh(), in_specs=(PartitionSpec(), rows), out_specs=rows, check_vma=False
        )
    )


def on_local_devices(params: Any) -> Any:
    """Copies parameters once to where `over_local_rows` needs them."""
    if jax.local_device_count() == 1:
        return jax.device_put(params)
    return jax.device_put(params, NamedSharding(_local_mesh(), PartitionSpec()))


def _local_mesh() -> Mesh:
    return Mesh(np.array(jax.local_devices()), (AXIS,))
