"""Sizes of the network."""

from dataclasses import asdict, dataclass
from typing import Any

from paracore.errors import UserError
from paracore.settings import check_ranges, choice, setting


@dataclass(frozen=True)
class ModelConfig:
    embedding_size: int = setting(128, "Width of a token's vector.", 1)
    hidden_size: int = setting(256, "Width of the decoder, and of the encoder's two directions together.", 2)
    attention_size: int = setting(64, "Width of the delete and insert heads and the pointer.", 1)
    layers: int = setting(1, "LSTM layers in the encoder and in the decoder.", 1, 16)
    residual: bool = setting(False, "Add each upper layer's input to its output.")
    wide_readout: bool = setting(True, "Give the output layer the last token and the contexts (equation 10).")
    narrow_output: bool = setting(True, "Project to the embedding's width, and reuse it as the output layer.")
    adapter_rank: int = setting(8, "Rank of the adapters on a pretrained trunk.", 0, 512)
    dropout: float = setting(0.1, "Dropout rate.", 0, 0.9)
    latent_size: int = setting(0, "Width of a variational network's latent vector; 0 for none.", 0)
    shared_encoder: bool = setting(
        False, "The latent's posterior reads the source with the decoder's encoder."
    )
    kl_steps: int = setting(4000, "Updates over which the weight of the latent's KL term rises to 1.", 1)
    strict: bool = setting(False, "Have the verifier judge the model's paraphrases.")
    dtype: str = choice("Of the large matrix products: float32 or bfloat16.", "float32", "bfloat16")
    architecture: str = setting(
        "", "A trunk by name; by default lstm, or what --trunk or --latent-size implies."
    )
    sampled_softmax: int = setting(0, "Tokens that an update's softmax is estimated from; 0 for all.", 0)

    def __post_init__(self) -> None:
        check_ranges(self)
        if self.hidden_size % 2:
            raise UserError(f"hidden-size must be even, not {self.hidden_size}")

    def stored(self) -> dict[str, Any]:
        """An implied architecture is left out."""
        return {name: value for name, value in asdict(self).items() if name != "architecture" or value}
