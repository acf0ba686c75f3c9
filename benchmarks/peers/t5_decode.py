"""The peers' side of speed/t5.py. Runs in the peers' environment.

usage: t5_decode.py transformers|filtered|float32|int8 WORK.json; the last two are CTranslate2.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, T5ForConditionalGeneration

Search = Callable[[list[str], int], list[list[int]]]


def with_transformers(trunk: str, tokenizer: AutoTokenizer, beam: int, returned: int = 1) -> Search:
    model = T5ForConditionalGeneration.from_pretrained(trunk).eval()
    return lambda texts, length: model.generate(
        **tokenizer(texts, padding=True, return_tensors="pt"),
        num_beams=beam,
        num_return_sequences=returned,
        min_new_tokens=length,
        max_new_tokens=length,
    )


def with_filter(trunk: str, tokenizer: AutoTokenizer, beam: int, judge: str) -> Search:
    """Of each sentence's beam, the output that is most surely entailed both ways."""
    propose, pieces = with_transformers(trunk, tokenizer, beam, beam), AutoTokenizer.from_pretrained(judge)
    model = AutoModelForSequenceClassification.from_pretrained(judge).eval()

    @torch.inference_mode()
    def search(texts: list[str], length: int) -> list[list[int]]:
        found, sources = propose(texts, length), [text for text in texts for _ in range(beam)]
        outputs = tokenizer.batch_decode(found, skip_special_tokens=True)
        logits = model(
            **pieces(sources + outputs, outputs + sources, padding=True, return_tensors="pt")
        ).logits
        entailed = logits.softmax(-1)[:, model.config.label2id["entailment"]].view(2, -1, beam).amin(0)
        return found[torch.arange(len(texts)) * beam + entailed.argmax(1)]

    return search


def with_ctranslate2(trunk: str, tokenizer: AutoTokenizer, beam: int, folder: str, kind: str) -> Search:
    import ctranslate2

    if not Path(folder).exists():
        ctranslate2.converters.TransformersConverter(trunk).convert(folder)
    translator = ctranslate2.Translator(folder, compute_type=kind, intra_threads=len(os.sched_getaffinity(0)))

    def search(texts: list[str], length: int) -> list[list[int]]:
        pieces = [tokenizer.convert_ids_to_tokens(ids) for ids in tokenizer(texts).input_ids]
        found = translator.translate_batch(
            pieces, beam_size=beam, min_decoding_length=length, max_decoding_length=length
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in found]

    return search


if __name__ == "__main__":
    peer, work = sys.argv[1], json.loads(Path(sys.argv[2]).read_text())
    tokenizer, beam, size = AutoTokenizer.from_pretrained(work["trunk"]), *work["options"].values()
    if peer == "transformers":
        search = with_transformers(work["trunk"], tokenizer, beam)
    elif peer == "filtered":
        search = with_filter(work["trunk"], tokenizer, beam, work["judge"])
    else:
        search = with_ctranslate2(work["trunk"], tokenizer, beam, work["converted"], peer)
    lengths, seconds = list(map(len, tokenizer(work["outputs"]).input_ids)), []
    for _ in range(work["passes"]):
        began = time.perf_counter()
        for start in range(0, len(lengths), size):
            length = round(statistics.mean(lengths[start : start + size]))
            tokenizer.batch_decode(search(work["texts"][start : start + size], length))
        seconds.append(time.perf_counter() - began)
    print(json.dumps({"seconds": seconds}))
