"""The logits of `transformers` for trunk_parity.py. Runs in the peers' environment.

usage: t5_logits.py FOLDER ROWS.json OUTPUT.npz; each row holds a source's and a decoder input's token ids.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import T5ForConditionalGeneration

if __name__ == "__main__":
    model = T5ForConditionalGeneration.from_pretrained(sys.argv[1]).eval()
    with torch.no_grad():
        logits = [
            model(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([previous]))
            .logits[0]
            .numpy()
            for source, previous in json.loads(Path(sys.argv[2]).read_text())
        ]
    np.savez(sys.argv[3], *logits)
