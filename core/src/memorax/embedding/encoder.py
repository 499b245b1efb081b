"""Text to unit vectors, on one core."""

import functools
import logging
import os
from pathlib import Path

import numpy as np
import numpy.typing as npt

from memorax.embedding.model_files import TOKENIZER, WEIGHTS, find_model, is_sound
from memorax.settings.home import Home

DIMENSIONS = 384
_MAX_TOKENS = 192
_MAX_CHARACTERS = 8 * _MAX_TOKENS

Vector = npt.NDArray[np.float32]
logger = logging.getLogger(__name__)


class Encoder:
    """Safe to call from several threads."""

    def __init__(self, folder: Path) -> None:
        # ONNX Runtime reports to Microsoft unless this is set before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # which would keep the largest text's room
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )

    def encode(self, text: str) -> Vector:
        # One text a run: the model quantises per batch, so neighbours would change the result.
        ids = np.array([self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids], np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector


@functools.cache
def load_encoder(home_root: str) -> Encoder | None:
    if (folder := find_model(Home(home_root))) is None:
        return None
    try:
        # Garbled weights may well load, and then rank at random.
        if is_sound(folder):
            return Encoder(folder)
        logger.warning("the model in %s is damaged; search runs on keywords", folder)
    except Exception:
        logger.exception("the model in %s did not load; search runs on keywords", folder)
    return None
