"""Where the model is, and its download: the only network access of the core."""

from pathlib import Path

from memorax.settings.errors import MemoraxError
from memorax.settings.files import write_atomically
from memorax.settings.home import Home, read_note

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"


def find_model(home: Home) -> Path | None:
    """Look where setup found it, since a hook's environment may lack HF_HOME, then in the cache."""
    if (recorded := read_note(home.model_pointer)) and _is_complete(Path(recorded)):
        return Path(recorded)
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(MODEL, TOKENIZER, revision=REVISION)
    if isinstance(tokenizer, str) and _is_complete(folder := Path(tokenizer).parent):
        return folder
    return None


def fetch_model(home: Home) -> None:
    """Download the model, with a progress bar, unless it is here already."""
    if (folder := find_model(home)) is None:
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(MODEL, WEIGHTS, revision=REVISION)
            folder = Path(hf_hub_download(MODEL, TOKENIZER, revision=REVISION)).parent
        except Exception as error:
            raise MemoraxError(
                f"the model {MODEL} could not be downloaded ({type(error).__name__}).",
                "search runs on keywords until `memorax setup` can reach huggingface.co.",
            ) from error
    write_atomically(Path(home.model_pointer), str(folder).encode())


def _is_complete(folder: Path) -> bool:
    return (folder / WEIGHTS).is_file() and (folder / TOKENIZER).is_file()
