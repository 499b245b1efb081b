"""Where the model is, and its download."""

import hashlib
from pathlib import Path

from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
_SHA256 = {
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}


def find_model(home: Home) -> Path | None:
    """Look where setup found it, since a hook's environment may lack HF_HOME, then in the cache."""
    if (recorded := read_note(home.model_pointer)) and _is_complete(Path(recorded)):
        return Path(recorded)
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(MODEL, TOKENIZER, revision=REVISION)
    if isinstance(tokenizer, str) and _is_complete(folder := Path(tokenizer).parent):
        return folder
    return None


def is_sound(folder: Path) -> bool:
    digests = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in _SHA256}
    return digests == _SHA256


def fetch_model(home: Home) -> None:
    """Download the model, with a progress bar, unless it is here already, and sound."""
    if (folder := find_model(home)) is None or not is_sound(folder):
        from huggingface_hub import hf_hub_download

        try:
            for name in (WEIGHTS, TOKENIZER):
                path = hf_hub_download(MODEL, name, revision=REVISION, force_download=bool(folder))
            folder = Path(path).parent
        except Exception as error:
            raise MemoraxError(
                f"the model {MODEL} could not be downloaded ({type(error).__name__}).",
                "search runs on keywords until `memorax setup` can reach huggingface.co.",
            ) from error
    write_atomically(Path(home.model_pointer), str(folder).encode())


def _is_complete(folder: Path) -> bool:
    return (folder / WEIGHTS).is_file() and (folder / TOKENIZER).is_file()
