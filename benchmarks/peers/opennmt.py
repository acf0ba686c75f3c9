"""OpenNMT-py's side of the training and decoding benchmarks. Runs in the peers' environment.

usage: opennmt.py train|decode WORK.json; prints the seconds of each pass over the work.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onmt.opts
import torch
from onmt.inputters.inputter import dict_to_vocabs
from onmt.model_builder import build_model
from onmt.translate import GNMTGlobalScorer, Translator
from onmt.utils.loss import LossCompute
from onmt.utils.optimizers import Optimizer
from onmt.utils.parse import ArgumentParser

# In the order of our own ids.
SPECIALS = ["<blank>", "<unk>", "<s>", "</s>"]


def build(work: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """Its default LSTM with global attention and input feeding, at the given sizes."""
    parser = ArgumentParser()
    onmt.opts.train_opts(parser)
    sizes = work["model"]
    options = parser.parse_args(
        f"-data none -src_vocab none -encoder_type brnn -word_vec_size {sizes['embedding_size']} "
        f"-hidden_size {sizes['hidden_size']} -layers {sizes['layers']} -dropout {sizes['dropout']} "
        "-share_embeddings -share_vocab -optim adam -learning_rate 0.001 -max_grad_norm 5".split()
    )
    ArgumentParser.update_model_opts(options)
    words = SPECIALS + [f"w{number}" for number in range(len(SPECIALS), work["vocabulary"])]
    vocabs = dict_to_vocabs({"data_task": "seq2seq", "src": words, "tgt": words})
    return options, build_model(options, options, vocabs, None, -1), vocabs


def padded(rows: list[list[int]]) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, rows)), batch_first=True)[..., None]


def source_batch(rows: list[list[int]]) -> dict[str, torch.Tensor]:
    return {"src": padded(rows), "srclen": torch.tensor(list(map(len, rows)))}


def train(work: dict[str, Any]) -> Callable[[], None]:
    options, model, vocabs = build(work)
    loss_of, optimizer = (
        LossCompute.from_opts(options, model, vocabs["tgt"]),
        Optimizer.from_opt(model, options),
    )
    start, batches = SPECIALS.index("<s>"), []
    for batch in work["batches"]:
        sources, targets = zip(*sorted(batch, key=lambda pair: -len(pair[0])), strict=True)
        batches.append(source_batch(list(sources)) | {"tgt": padded([[start, *row] for row in targets])})

    def one_pass() -> None:
        for batch in batches:
            optimizer.zero_grad(set_to_none=True)
            outputs, attention = model(batch["src"], batch["tgt"], batch["srclen"])
            loss, statistics = loss_of(batch, outputs, attention, trunc_size=batch["tgt"].size(1))
            optimizer.backward(loss / statistics.n_words)
            model.decoder.detach_state()
            optimizer.step()

    return one_pass


def decode(work: dict[str, Any]) -> Callable[[], None]:
    _, model, vocabs = build(work)
    model.eval()
    scorer = GNMTGlobalScorer(1.0, 0.0, "wu", "none")
    translator = Translator(model, vocabs, beam_size=work["beam"], global_scorer=scorer, max_length_ratio=0)

    def one_pass() -> None:
        for rows, length in zip(work["batches"], work["output_lengths"], strict=True):
            translator.min_length = translator.max_length = length
            outputs = translator.translate_batch(source_batch(rows), False)["predictions"]
            assert {len(best[0]) for best in outputs} == {length}

    return one_pass


if __name__ == "__main__":
    description = json.loads(Path(sys.argv[2]).read_text())
    run, seconds = {"train": train, "decode": decode}[sys.argv[1]](description), []
    for _ in range(description["passes"]):
        began = time.perf_counter()
        run()
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": seconds}))
