"""The encoders and decoders that the heads and pointer sit on, by name."""

from dge_jax.data.config import DataConfig
from dge_jax.model.config import ModelConfig
from dge_jax.model.network import Network
from dge_jax.model.trunks.lstm_network import LstmNetwork
from dge_jax.model.trunks.t5_network import T5Network
from dge_jax.model.trunks.variational import VariationalNetwork
from paracore.errors import UserError

TRUNKS: dict[str, type[Network]] = {"lstm": LstmNetwork, "variational": VariationalNetwork, "t5": T5Network}


def find_trunk(config: ModelConfig, data: DataConfig) -> type[Network]:
    """A stored model holds only the name, so opening one never imports code."""
    name = config.architecture or ("t5" if data.trunk else "variational" if config.latent_size else "lstm")
    if name not in TRUNKS:
        raise UserError(f"no architecture {name!r} is in {__name__}.TRUNKS, which has {', '.join(TRUNKS)}")
    trunk = TRUNKS[name]
    for flag, needed, given in (
        ("--trunk", trunk.pretrained, data.trunk),
        ("--latent-size", issubclass(trunk, VariationalNetwork), config.latent_size),
    ):
        if needed != bool(given):
            raise UserError(f"the {name} architecture {'needs' if needed else 'takes no'} {flag}")
    return trunk
